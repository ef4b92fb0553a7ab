format: 1
id: 20270102-964c
camera_model: D7000
camera_serial: '6012345'
booth: Färberei
created: '2027-01-02T13:15:35.097047+00:00'
by: day shift
rejected: []
details:
  lamps:
  - D65
  validation:
    D65:
      delta_e: 0.8
sha256:
  arrays.npz: 5ca128bd2fffa3b02269b1071552a67e29842b263347113fcd54a64626d47d00
seal: '589fc57b2758d45ea979a55e45e66d2ffc64b491cb03832d0a717642283df3e0'
