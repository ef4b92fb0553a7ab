format: 1
id: 20270102-abc8
camera_model: D7000
camera_serial: '6012345'
booth: Färberei
created: '2027-01-02T13:15:35.121174+00:00'
by: day shift
rejected:
- The chart is soiled.
details:
  lamps:
  - D65
  validation:
    D65:
      delta_e: 0.8
sha256:
  arrays.npz: da6a4bab90f5cbf2b42d80604e7cae370b15bfd2b6061d370cf96a55724177a5
seal: 'e718c593451c2047e621c096d0f2fc1c9e607609f26867e021190973a001d5a7'
