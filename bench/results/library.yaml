machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.1
figures:
  - { name: flat-write, unit: millis, ours: 467.064, against: { name: paimon-rust, value: 546.99 }, goal: 2, charted: true }
  - { name: flat-write-one, unit: millis, ours: 16.709, against: { name: PyPaimon, value: 13.229 }, goal: 2, charted: true }
  - { name: flat-columns, unit: millis, ours: 80.3068, against: { name: paimon-rust, value: 46.711 }, goal: 2, charted: true }
  - { name: flat-objects, unit: millis, ours: 189.223, against: { name: Java API, value: 133.114 }, goal: 2, charted: true }
  - { name: flat-get-many, unit: millis, ours: 114.094, against: { name: Java API, value: 59.337 }, goal: 2, charted: true }
  - { name: flat-get-one, unit: millis, ours: 0.995544, against: { name: Java API, value: 0.206 }, goal: 2, charted: true }
  - { name: 200-columns-write, unit: millis, ours: 1365.57, against: { name: paimon-rust, value: 840.973 }, goal: 2, charted: true }
  - { name: 200-columns-columns, unit: millis, ours: 159.504, against: { name: paimon-rust, value: 66.754 }, goal: 2, charted: true }
  - { name: 200-columns-objects, unit: millis, ours: 465.468, against: { name: Java API, value: 160.546 }, goal: 2, charted: true }
  - { name: 200-columns-get-many, unit: millis, ours: 38.4608, against: { name: Java API, value: 11.688 }, goal: 2, charted: true }
  - { name: long-strings-write, unit: millis, ours: 711.614, against: { name: paimon-rust, value: 233.302 }, goal: 2, charted: true }
  - { name: long-strings-columns, unit: millis, ours: 44.8199, against: { name: paimon-rust, value: 22.33 }, goal: 2, charted: true }
  - { name: long-strings-objects, unit: millis, ours: 57.937, against: { name: paimon-rust, value: 34.201 }, goal: 2, charted: true }
  - { name: long-strings-get-many, unit: millis, ours: 12.8032, against: { name: Java API, value: 6.534 }, goal: 2, charted: true }
  - { name: nested-write, unit: millis, ours: 745.987, against: { name: paimon-rust, value: 452.451 }, goal: 2, charted: true }
  - { name: nested-columns, unit: millis, ours: 74.3695, against: { name: paimon-rust, value: 29.798 }, goal: 2, charted: true }
  - { name: nested-objects, unit: millis, ours: 127.62, against: { name: Java API, value: 246.457 }, goal: 2, charted: true }
  - { name: nested-get-many, unit: millis, ours: 54.278, against: { name: Java API, value: 16.18 }, goal: 2, charted: true }
  - { name: "flat-write, its rate", unit: rate, ours: 1070520, against: { name: the target, value: 500000 }, goal: 1 }
  - { name: "flat-objects, its rate", unit: rate, ours: 2642390, against: { name: the target, value: 1000000 }, goal: 1 }
  - { name: "flat-get-many, its rate", unit: rate, ours: 87647, against: { name: the target, value: 100000 }, goal: 1 }
  - { name: "flat-columns, against DuckDB", unit: millis, ours: 80.3068, against: { name: DuckDB, value: 115.45 }, goal: 0.5 }
details: |
  | Rows or keys a second | In a call | Lochan | Java API | paimon-rust | PyPaimon | DuckDB |
  | --- | --- | --- | --- | --- | --- | --- |
  | flat-write | 500,000 | 1,070,517 | 340,047 | 914,093 | 43,543 | - |
  | flat-columns | 500,000 | 6,226,119 | 6,280,381 | 10,704,117 | 7,497,376 | 4,330,869 |
  | flat-objects | 500,000 | 2,642,388 | 3,756,179 | 1,051,447 | 318,086 | - |
  | flat-get-many | 10,000 | 87,647 | 168,529 | 76,594 | 10,878 | - |
  | 200-columns-write | 25,000 | 18,307 | 5,217 | 29,727 | 4,408 | - |
  | 200-columns-columns | 25,000 | 156,736 | 360,054 | 374,509 | 215,385 | 222,312 |
  | 200-columns-objects | 25,000 | 53,709 | 155,719 | 45,604 | 7,834 | - |
  | 200-columns-get-many | 500 | 13,000 | 42,779 | 8,408 | 1,502 | - |
  | long-strings-write | 25,000 | 35,131 | 101,133 | 107,157 | 37,784 | - |
  | long-strings-columns | 25,000 | 557,788 | 451,190 | 1,119,570 | 472,384 | 516,675 |
  | long-strings-objects | 25,000 | 431,503 | 56,466 | 730,973 | 241,707 | - |
  | long-strings-get-many | 500 | 39,053 | 76,523 | 13,155 | 7,458 | - |
  | nested-write | 250,000 | 335,126 | 232,598 | 552,546 | 23,533 | - |
  | nested-columns | 250,000 | 3,361,592 | 5,992,330 | 8,389,825 | 7,046,025 | 4,785,934 |
  | nested-objects | 250,000 | 1,958,937 | 1,014,376 | 431,839 | 71,440 | - |
  | nested-get-many | 5,000 | 92,118 | 309,023 | 61,290 | 17,868 | - |

  | Time | Lochan | Java API | paimon-rust | PyPaimon | DuckDB | Java API / Lochan | paimon-rust / Lochan | PyPaimon / Lochan | DuckDB / Lochan |
  | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |
  | flat-write | 467 ms | 1.47 s | 547 ms | 11.48 s | refused | 3.15x | 1.17x | 24.6x | - |
  | flat-write-one | 16.7 ms | 39.6 ms | 13.5 ms | 13.2 ms | refused | 2.37x | 0.81x | 0.79x | - |
  | flat-columns | 80.3 ms | 79.6 ms | 46.7 ms | 66.7 ms | 115 ms | 0.99x | 0.58x | 0.83x | 1.44x |
  | flat-objects | 189 ms | 133 ms | 476 ms | 1.57 s | refused | 0.70x | 2.51x | 8.31x | - |
  | flat-get-many | 114 ms | 59.3 ms | 131 ms | 919 ms | refused | 0.52x | 1.14x | 8.06x | - |
  | flat-get-one | 1.0 ms | 0.2 ms | 3.7 ms | 10.3 ms | refused | 0.21x | 3.70x | 10.4x | - |
  | 200-columns-write | 1.37 s | 4.79 s | 841 ms | 5.67 s | refused | 3.51x | 0.62x | 4.15x | - |
  | 200-columns-columns | 160 ms | 69.4 ms | 66.8 ms | 116 ms | 112 ms | 0.44x | 0.42x | 0.73x | 0.71x |
  | 200-columns-objects | 465 ms | 161 ms | 548 ms | 3.19 s | refused | 0.34x | 1.18x | 6.86x | - |
  | 200-columns-get-many | 38.5 ms | 11.7 ms | 59.5 ms | 333 ms | refused | 0.30x | 1.55x | 8.65x | - |
  | long-strings-write | 712 ms | 247 ms | 233 ms | 662 ms | refused | 0.35x | 0.33x | 0.93x | - |
  | long-strings-columns | 44.8 ms | 55.4 ms | 22.3 ms | 52.9 ms | 48.4 ms | 1.24x | 0.50x | 1.18x | 1.08x |
  | long-strings-objects | 57.9 ms | 443 ms | 34.2 ms | 103 ms | refused | 7.64x | 0.59x | 1.79x | - |
  | long-strings-get-many | 12.8 ms | 6.5 ms | 38.0 ms | 67.0 ms | refused | 0.51x | 2.97x | 5.24x | - |
  | nested-write | 746 ms | 1.07 s | 452 ms | 10.62 s | refused | 1.44x | 0.61x | 14.2x | - |
  | nested-columns | 74.4 ms | 41.7 ms | 29.8 ms | 35.5 ms | 52.2 ms | 0.56x | 0.40x | 0.48x | 0.70x |
  | nested-objects | 128 ms | 246 ms | 579 ms | 3.50 s | refused | 1.93x | 4.54x | 27.4x | - |
  | nested-get-many | 54.3 ms | 16.2 ms | 81.6 ms | 280 ms | refused | 0.30x | 1.50x | 5.16x | - |

  - DuckDB, refused: only its columns are timed (flat-write, flat-write-one, flat-objects, flat-get-many, flat-get-one, 200-columns-write, 200-columns-objects, 200-columns-get-many, long-strings-write, long-strings-objects, long-strings-get-many, nested-write, nested-objects, nested-get-many)
