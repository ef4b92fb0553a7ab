format: 1
id: 20270102-0125
camera_model: D7000
camera_serial: '6012345'
booth: simulated cabinet
created: '2027-01-02T14:30:25.794131+00:00'
by: tester
rejected: []
details:
  captured: '2027-01-02T14:30:23.609910Z'
  chart: classic
  reference:
    serial: SIM-classic-1
    geometry: SCE
    condition: UV included
    instrument: CM-2600d 10260042
    gloss_removed: false
    fingerprint: 3270f56a744a19999de2
  optics:
    lens: AF-S DX Micro NIKKOR 40mm f/2.8G
    focal_length: 40.0
    aperture: 8.0
    iso: 100
    frame_size:
    - 1200
    - 800
  lamps:
  - D65
  - A
  shutters:
    D65: 0.25
    A: 0.5
  flat: board
  tile:
  - 62
  - 68
  - 40
  - 38
  method: default
  k: null
  materials:
  - cotton
  validation:
    D65+A:
      rmse_percent: 1.539
      delta_e: 0.234
      delta_e_max: 0.517
    D65:
      rmse_percent: 3.599
      delta_e: 1.19
      delta_e_max: 2.924
    A:
      rmse_percent: 3.21
      delta_e: 2.223
      delta_e_max: 5.994
sha256:
  arrays.npz: 9ea3fe074cd9fc29d7894dcf40ab2f7612f307833f3f75e3bb2ca056a8d752f2
seal: 'd2f78d0a2af64c17dfb00d03f5dbf692486bd5658cbd5ed10043620a49c24f40'
