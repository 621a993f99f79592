machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,rust,duckdb
figures:
  - { name: q1, unit: millis, ours: 307.71, against: { name: paimon-rust, value: 971.134 }, goal: 2, charted: true }
  - { name: q2, unit: millis, ours: 72.8081, against: { name: paimon-rust, value: 112.529 }, goal: 2, charted: true }
  - { name: q3, unit: millis, ours: 153.775, against: { name: paimon-rust, value: 579.31 }, goal: 2, charted: true }
  - { name: q4, unit: millis, ours: 94.3073, against: { name: paimon-rust, value: 342.052 }, goal: 2, charted: true }
  - { name: q5, unit: millis, ours: 196.884, against: { name: paimon-rust, value: 445.717 }, goal: 2, charted: true }
  - { name: q6, unit: millis, ours: 82.9031, against: { name: paimon-rust, value: 354.216 }, goal: 2, charted: true }
  - { name: q7, unit: millis, ours: 163.062, against: { name: paimon-rust, value: 581.824 }, goal: 2, charted: true }
  - { name: q8, unit: millis, ours: 210.406, against: { name: paimon-rust, value: 703.592 }, goal: 2, charted: true }
  - { name: q9, unit: millis, ours: 574.215, against: { name: paimon-rust, value: 958.582 }, goal: 2, charted: true }
  - { name: q10, unit: millis, ours: 180.331, against: { name: paimon-rust, value: 515.75 }, goal: 2, charted: true }
  - { name: q11, unit: millis, ours: 57.821, against: { name: paimon-rust, value: 88.489 }, goal: 2, charted: true }
  - { name: q12, unit: millis, ours: 94.389, against: { name: paimon-rust, value: 682.423 }, goal: 2, charted: true }
  - { name: q13, unit: millis, ours: 244.17, against: { name: paimon-rust, value: 544.357 }, goal: 2, charted: true }
  - { name: q14, unit: millis, ours: 141.111, against: { name: paimon-rust, value: 267.839 }, goal: 2, charted: true }
  - { name: q15, unit: millis, ours: 105.828, against: { name: paimon-rust, value: 493.501 }, goal: 2, charted: true }
  - { name: q16, unit: millis, ours: 87.6305, against: { name: paimon-rust, value: 109.691 }, goal: 2, charted: true }
  - { name: q17, unit: millis, ours: 180.903, against: { name: paimon-rust, value: 623.253 }, goal: 2, charted: true }
  - { name: q18, unit: millis, ours: 378.414, against: { name: paimon-rust, value: 747.679 }, goal: 2, charted: true }
  - { name: q19, unit: millis, ours: 119.845, against: { name: paimon-rust, value: 821.35 }, goal: 2, charted: true }
  - { name: q20, unit: millis, ours: 131.577, against: { name: paimon-rust, value: 428.798 }, goal: 2, charted: true }
  - { name: q21, unit: millis, ours: 275.513, against: { name: paimon-rust, value: 1355.78 }, goal: 2, charted: true }
  - { name: q22, unit: millis, ours: 58.7504, against: { name: paimon-rust, value: 122.681 }, goal: 2, charted: true }
  - { name: total, unit: millis, ours: 3912.35, against: { name: paimon-rust, value: 11850.5 }, goal: 2, charted: true }
  - { name: "total, against DuckDB", unit: millis, ours: 3912.35, against: { name: DuckDB, value: 3368.6 }, goal: 0.769231 }
details: |
  | Time | Lochan | paimon-rust | DuckDB | paimon-rust / Lochan | DuckDB / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | q1 | 308 ms | 971 ms | 181 ms | 3.16x | 0.59x |
  | q2 | 72.8 ms | 113 ms | 41.9 ms | 1.55x | 0.58x |
  | q3 | 154 ms | 579 ms | 296 ms | 3.77x | 1.93x |
  | q4 | 94.3 ms | 342 ms | 79.1 ms | 3.63x | 0.84x |
  | q5 | 197 ms | 446 ms | 159 ms | 2.26x | 0.81x |
  | q6 | 82.9 ms | 354 ms | 65.7 ms | 4.27x | 0.79x |
  | q7 | 163 ms | 582 ms | 127 ms | 3.57x | 0.78x |
  | q8 | 210 ms | 704 ms | 193 ms | 3.34x | 0.92x |
  | q9 | 574 ms | 959 ms | 496 ms | 1.67x | 0.86x |
  | q10 | 180 ms | 516 ms | 227 ms | 2.86x | 1.26x |
  | q11 | 57.8 ms | 88.5 ms | 22.3 ms | 1.53x | 0.39x |
  | q12 | 94.4 ms | 682 ms | 89.0 ms | 7.23x | 0.94x |
  | q13 | 244 ms | 544 ms | 195 ms | 2.23x | 0.80x |
  | q14 | 141 ms | 268 ms | 106 ms | 1.90x | 0.75x |
  | q15 | 106 ms | 494 ms | 68.7 ms | 4.66x | 0.65x |
  | q16 | 87.6 ms | 110 ms | 86.1 ms | 1.25x | 0.98x |
  | q17 | 181 ms | 623 ms | 148 ms | 3.45x | 0.82x |
  | q18 | 378 ms | 748 ms | 318 ms | 1.98x | 0.84x |
  | q19 | 120 ms | 821 ms | 115 ms | 6.85x | 0.96x |
  | q20 | 132 ms | 429 ms | 118 ms | 3.26x | 0.90x |
  | q21 | 276 ms | 1.36 s | 202 ms | 4.92x | 0.73x |
  | q22 | 58.8 ms | 123 ms | 34.2 ms | 2.09x | 0.58x |
  | total | 3.91 s | 11.85 s | 3.37 s | 3.03x | 0.86x |
