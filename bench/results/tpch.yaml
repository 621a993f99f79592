machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,flink,rust,duckdb
figures:
  - { name: q1, unit: millis, ours: 321.41, against: { name: paimon-rust, value: 1112.4 }, goal: 2, charted: true }
  - { name: q2, unit: millis, ours: 73.0643, against: { name: paimon-rust, value: 128.318 }, goal: 2, charted: true }
  - { name: q3, unit: millis, ours: 151.314, against: { name: paimon-rust, value: 585.847 }, goal: 2, charted: true }
  - { name: q4, unit: millis, ours: 97.8921, against: { name: paimon-rust, value: 387.558 }, goal: 2, charted: true }
  - { name: q5, unit: millis, ours: 197.177, against: { name: paimon-rust, value: 441.193 }, goal: 2, charted: true }
  - { name: q6, unit: millis, ours: 87.38, against: { name: paimon-rust, value: 371.803 }, goal: 2, charted: true }
  - { name: q7, unit: millis, ours: 165.005, against: { name: paimon-rust, value: 770.798 }, goal: 2, charted: true }
  - { name: q8, unit: millis, ours: 218.121, against: { name: paimon-rust, value: 899.557 }, goal: 2, charted: true }
  - { name: q9, unit: millis, ours: 556.645, against: { name: paimon-rust, value: 1121.35 }, goal: 2, charted: true }
  - { name: q10, unit: millis, ours: 198.008, against: { name: paimon-rust, value: 626.137 }, goal: 2, charted: true }
  - { name: q11, unit: millis, ours: 60.8153, against: { name: paimon-rust, value: 101.417 }, goal: 2, charted: true }
  - { name: q12, unit: millis, ours: 114.39, against: { name: paimon-rust, value: 682.493 }, goal: 2, charted: true }
  - { name: q13, unit: millis, ours: 249.107, against: { name: paimon-rust, value: 803.634 }, goal: 2, charted: true }
  - { name: q14, unit: millis, ours: 140.374, against: { name: paimon-rust, value: 313.905 }, goal: 2, charted: true }
  - { name: q15, unit: millis, ours: 89.2254, against: { name: paimon-rust, value: 578.231 }, goal: 2, charted: true }
  - { name: q16, unit: millis, ours: 87.1888, against: { name: paimon-rust, value: 90.987 }, goal: 2, charted: true }
  - { name: q17, unit: millis, ours: 176.739, against: { name: paimon-rust, value: 674.351 }, goal: 2, charted: true }
  - { name: q18, unit: millis, ours: 350.921, against: { name: paimon-rust, value: 814.226 }, goal: 2, charted: true }
  - { name: q19, unit: millis, ours: 140.235, against: { name: paimon-rust, value: 938.696 }, goal: 2, charted: true }
  - { name: q20, unit: millis, ours: 136.11, against: { name: paimon-rust, value: 399.229 }, goal: 2, charted: true }
  - { name: q21, unit: millis, ours: 280.339, against: { name: paimon-rust, value: 1470.82 }, goal: 2, charted: true }
  - { name: q22, unit: millis, ours: 61.8093, against: { name: paimon-rust, value: 122.837 }, goal: 2, charted: true }
  - { name: total, unit: millis, ours: 3953.27, against: { name: paimon-rust, value: 13435.8 }, goal: 2, charted: true }
  - { name: "total, against Flink", unit: millis, ours: 3953.27, against: { name: Flink, value: 88330 }, goal: 5 }
  - { name: "total, against DuckDB", unit: millis, ours: 3953.27, against: { name: DuckDB, value: 3775.37 }, goal: 0.769231 }
details: |
  | Time | Lochan | Flink | paimon-rust | DuckDB | Flink / Lochan | paimon-rust / Lochan | DuckDB / Lochan |
  | --- | --- | --- | --- | --- | --- | --- | --- |
  | q1 | 321 ms | 9.94 s | 1.11 s | 217 ms | 30.9x | 3.46x | 0.67x |
  | q2 | 73.1 ms | 3.49 s | 128 ms | 55.2 ms | 47.8x | 1.76x | 0.76x |
  | q3 | 151 ms | 3.89 s | 586 ms | 285 ms | 25.7x | 3.87x | 1.88x |
  | q4 | 97.9 ms | 3.30 s | 388 ms | 84.0 ms | 33.7x | 3.96x | 0.86x |
  | q5 | 197 ms | 5.27 s | 441 ms | 170 ms | 26.7x | 2.24x | 0.86x |
  | q6 | 87.4 ms | 2.01 s | 372 ms | 71.8 ms | 23.0x | 4.26x | 0.82x |
  | q7 | 165 ms | 3.36 s | 771 ms | 155 ms | 20.4x | 4.67x | 0.94x |
  | q8 | 218 ms | 3.46 s | 900 ms | 197 ms | 15.9x | 4.12x | 0.90x |
  | q9 | 557 ms | 4.88 s | 1.12 s | 496 ms | 8.77x | 2.01x | 0.89x |
  | q10 | 198 ms | 4.04 s | 626 ms | 236 ms | 20.4x | 3.16x | 1.19x |
  | q11 | 60.8 ms | 1.98 s | 101 ms | 30.7 ms | 32.6x | 1.67x | 0.51x |
  | q12 | 114 ms | 3.51 s | 682 ms | 102 ms | 30.7x | 5.97x | 0.89x |
  | q13 | 249 ms | 3.03 s | 804 ms | 237 ms | 12.2x | 3.23x | 0.95x |
  | q14 | 140 ms | 1.97 s | 314 ms | 133 ms | 14.0x | 2.24x | 0.95x |
  | q15 | 89.2 ms | 2.02 s | 578 ms | 72.4 ms | 22.6x | 6.48x | 0.81x |
  | q16 | 87.2 ms | 2.24 s | 91.0 ms | 112 ms | 25.6x | 1.04x | 1.28x |
  | q17 | 177 ms | 5.00 s | 674 ms | 170 ms | 28.3x | 3.82x | 0.96x |
  | q18 | 351 ms | 8.16 s | 814 ms | 381 ms | 23.2x | 2.32x | 1.09x |
  | q19 | 140 ms | 3.44 s | 939 ms | 141 ms | 24.5x | 6.69x | 1.01x |
  | q20 | 136 ms | 3.27 s | 399 ms | 123 ms | 24.0x | 2.93x | 0.91x |
  | q21 | 280 ms | 7.87 s | 1.47 s | 262 ms | 28.1x | 5.25x | 0.93x |
  | q22 | 61.8 ms | 2.21 s | 123 ms | 44.7 ms | 35.8x | 1.99x | 0.72x |
  | total | 3.95 s | 88.33 s | 13.44 s | 3.78 s | 22.3x | 3.40x | 0.96x |
