machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,rust,duckdb
figures:
  - { name: q1, unit: millis, ours: 304.237, against: { name: paimon-rust, value: 1150.22 }, goal: 2, charted: true }
  - { name: q2, unit: millis, ours: 69.3125, against: { name: paimon-rust, value: 134.161 }, goal: 2, charted: true }
  - { name: q3, unit: millis, ours: 143.228, against: { name: paimon-rust, value: 557.249 }, goal: 2, charted: true }
  - { name: q4, unit: millis, ours: 82.8092, against: { name: paimon-rust, value: 381.069 }, goal: 2, charted: true }
  - { name: q5, unit: millis, ours: 178.637, against: { name: paimon-rust, value: 420.098 }, goal: 2, charted: true }
  - { name: q6, unit: millis, ours: 80.1496, against: { name: paimon-rust, value: 350.254 }, goal: 2, charted: true }
  - { name: q7, unit: millis, ours: 156.46, against: { name: paimon-rust, value: 667.17 }, goal: 2, charted: true }
  - { name: q8, unit: millis, ours: 208.95, against: { name: paimon-rust, value: 848.336 }, goal: 2, charted: true }
  - { name: q9, unit: millis, ours: 548.088, against: { name: paimon-rust, value: 1138.16 }, goal: 2, charted: true }
  - { name: q10, unit: millis, ours: 196.787, against: { name: paimon-rust, value: 620.114 }, goal: 2, charted: true }
  - { name: q11, unit: millis, ours: 60.664, against: { name: paimon-rust, value: 100.92 }, goal: 2, charted: true }
  - { name: q12, unit: millis, ours: 108.262, against: { name: paimon-rust, value: 656.947 }, goal: 2, charted: true }
  - { name: q13, unit: millis, ours: 217.782, against: { name: paimon-rust, value: 797.778 }, goal: 2, charted: true }
  - { name: q14, unit: millis, ours: 134.801, against: { name: paimon-rust, value: 310.391 }, goal: 2, charted: true }
  - { name: q15, unit: millis, ours: 92.9866, against: { name: paimon-rust, value: 578.024 }, goal: 2, charted: true }
  - { name: q16, unit: millis, ours: 83.0201, against: { name: paimon-rust, value: 91.659 }, goal: 2, charted: true }
  - { name: q17, unit: millis, ours: 174.681, against: { name: paimon-rust, value: 671.618 }, goal: 2, charted: true }
  - { name: q18, unit: millis, ours: 367.041, against: { name: paimon-rust, value: 784.374 }, goal: 2, charted: true }
  - { name: q19, unit: millis, ours: 139.326, against: { name: paimon-rust, value: 860.904 }, goal: 2, charted: true }
  - { name: q20, unit: millis, ours: 139.715, against: { name: paimon-rust, value: 374.097 }, goal: 2, charted: true }
  - { name: q21, unit: millis, ours: 293.013, against: { name: paimon-rust, value: 1438.76 }, goal: 2, charted: true }
  - { name: q22, unit: millis, ours: 65.7512, against: { name: paimon-rust, value: 110.478 }, goal: 2, charted: true }
  - { name: total, unit: millis, ours: 3845.7, against: { name: paimon-rust, value: 13042.8 }, goal: 2, charted: true }
  - { name: "total, against DuckDB", unit: millis, ours: 3845.7, against: { name: DuckDB, value: 3538.04 }, goal: 0.769231 }
details: |
  | Time | Lochan | paimon-rust | DuckDB | paimon-rust / Lochan | DuckDB / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | q1 | 304 ms | 1.15 s | 202 ms | 3.78x | 0.67x |
  | q2 | 69.3 ms | 134 ms | 50.5 ms | 1.94x | 0.73x |
  | q3 | 143 ms | 557 ms | 264 ms | 3.89x | 1.84x |
  | q4 | 82.8 ms | 381 ms | 77.4 ms | 4.60x | 0.93x |
  | q5 | 179 ms | 420 ms | 157 ms | 2.35x | 0.88x |
  | q6 | 80.1 ms | 350 ms | 70.2 ms | 4.37x | 0.88x |
  | q7 | 156 ms | 667 ms | 141 ms | 4.26x | 0.90x |
  | q8 | 209 ms | 848 ms | 184 ms | 4.06x | 0.88x |
  | q9 | 548 ms | 1.14 s | 440 ms | 2.08x | 0.80x |
  | q10 | 197 ms | 620 ms | 217 ms | 3.15x | 1.10x |
  | q11 | 60.7 ms | 101 ms | 26.5 ms | 1.66x | 0.44x |
  | q12 | 108 ms | 657 ms | 92.5 ms | 6.07x | 0.85x |
  | q13 | 218 ms | 798 ms | 186 ms | 3.66x | 0.86x |
  | q14 | 135 ms | 310 ms | 122 ms | 2.30x | 0.91x |
  | q15 | 93.0 ms | 578 ms | 72.0 ms | 6.22x | 0.77x |
  | q16 | 83.0 ms | 91.7 ms | 98.4 ms | 1.10x | 1.18x |
  | q17 | 175 ms | 672 ms | 168 ms | 3.84x | 0.96x |
  | q18 | 367 ms | 784 ms | 370 ms | 2.14x | 1.01x |
  | q19 | 139 ms | 861 ms | 137 ms | 6.18x | 0.98x |
  | q20 | 140 ms | 374 ms | 132 ms | 2.68x | 0.94x |
  | q21 | 293 ms | 1.44 s | 286 ms | 4.91x | 0.98x |
  | q22 | 65.8 ms | 110 ms | 43.6 ms | 1.68x | 0.66x |
  | total | 3.85 s | 13.04 s | 3.54 s | 3.39x | 0.92x |
