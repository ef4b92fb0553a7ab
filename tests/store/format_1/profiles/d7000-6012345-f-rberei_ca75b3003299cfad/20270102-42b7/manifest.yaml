format: 1
id: 20270102-42b7
camera_model: D7000
camera_serial: '6012345'
booth: Färberei
created: '2027-01-02T13:15:35.030629+00:00'
by: day shift
rejected: []
details:
  lamps:
  - D65
  validation:
    D65:
      delta_e: 0.8
sha256:
  arrays.npz: 032c64423ea89f05b19b92f70552f65e44712a1b38d70c2d94acdb5ec9abfaa2
seal: 'c453f09a72a2f3f989a62089c25126b106a3148aa0d0f4cbbbd94f29f08c82eb'
