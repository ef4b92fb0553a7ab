seed: 1
lamps: [D65, A]
