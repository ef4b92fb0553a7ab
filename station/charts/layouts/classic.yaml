# Nominal CIELAB (D50, 2°) of charts made after November 2014, as published by X-Rite and
# tabulated in colour-science (BSD-3-Clause, Colour Developers).
format: 1
title: ColorChecker Classic
rows: 4
columns: 6
# 0.88 at full size; the Mini's and the Passport's patches are the smallest.
patch_fraction: 0.78
glossy: false
lab:
  A1: [37.54, 14.37, 14.92]
  B1: [64.66, 19.27, 17.50]
  C1: [49.32, -3.82, -22.54]
  D1: [43.46, -12.74, 22.72]
  E1: [54.94, 9.61, -24.79]
  F1: [70.48, -32.26, -0.37]
  A2: [62.73, 35.83, 56.50]
  B2: [39.43, 10.75, -45.17]
  C2: [50.57, 48.64, 16.67]
  D2: [30.10, 22.54, -20.87]
  E2: [71.77, -24.13, 58.19]
  F2: [71.51, 18.24, 67.37]
  A3: [28.37, 15.42, -49.80]
  B3: [54.38, -39.72, 32.27]
  C3: [42.43, 51.05, 28.62]
  D3: [81.80, 2.67, 80.41]
  E3: [50.63, 51.28, -14.12]
  F3: [49.57, -29.71, -28.32]
  A4: [95.19, -1.03, 2.93]
  B4: [81.29, -0.57, 0.44]
  C4: [66.89, -0.75, -0.06]
  D4: [50.76, -0.13, 0.14]
  E4: [35.63, -0.46, -0.48]
  F4: [20.64, 0.07, -0.46]
aliases:
  A1: [dark skin]
  B1: [light skin]
  C1: [blue sky]
  D1: [foliage]
  E1: [blue flower]
  F1: [bluish green]
  A2: [orange]
  B2: [purplish blue]
  C2: [moderate red]
  D2: [purple]
  E2: [yellow green]
  F2: [orange yellow]
  A3: [blue]
  B3: [green]
  C3: [red]
  D3: [yellow]
  E3: [magenta]
  F3: [cyan]
  A4: [white, white 9.5, white 9.5 (.05 D)]
  B4: [neutral 8, neutral 8 (.23 D)]
  C4: [neutral 6.5, neutral 6.5 (.44 D)]
  D4: [neutral 5, neutral 5 (.70 D)]
  E4: [neutral 3.5, neutral 3.5 (1.05 D)]
  F4: [black, black 2, black 2 (1.5 D)]
