machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.1
figures:
  - { name: flat-write, unit: millis, ours: 657.83, against: { name: paimon-rust, value: 685.468 }, goal: 2, charted: true }
  - { name: flat-write-one, unit: millis, ours: 16.2246, against: { name: paimon-rust, value: 10.331 }, goal: 2, charted: true }
  - { name: flat-columns, unit: millis, ours: 121.982, against: { name: paimon-rust, value: 58.477 }, goal: 2, charted: true }
  - { name: flat-objects, unit: millis, ours: 208.94, against: { name: Java API, value: 141.672 }, goal: 2, charted: true }
  - { name: flat-get-many, unit: millis, ours: 69.7569, against: { name: Java API, value: 67.76 }, goal: 2, charted: true }
  - { name: flat-get-one, unit: millis, ours: 1.05925, against: { name: Java API, value: 0.353 }, goal: 2, charted: true }
  - { name: 200-columns-write, unit: millis, ours: 1355.24, against: { name: paimon-rust, value: 976.541 }, goal: 2, charted: true }
  - { name: 200-columns-columns, unit: millis, ours: 152.738, against: { name: paimon-rust, value: 80.036 }, goal: 2, charted: true }
  - { name: 200-columns-objects, unit: millis, ours: 592.427, against: { name: Java API, value: 212.451 }, goal: 2, charted: true }
  - { name: 200-columns-get-many, unit: millis, ours: 25.3745, against: { name: Java API, value: 7.786 }, goal: 2, charted: true }
  - { name: long-strings-write, unit: millis, ours: 515.04, against: { name: paimon-rust, value: 194.829 }, goal: 2, charted: true }
  - { name: long-strings-columns, unit: millis, ours: 50.4653, against: { name: paimon-rust, value: 32.986 }, goal: 2, charted: true }
  - { name: long-strings-objects, unit: millis, ours: 72.271, against: { name: paimon-rust, value: 49.302 }, goal: 2, charted: true }
  - { name: long-strings-get-many, unit: millis, ours: 8.8798, against: { name: Java API, value: 4.014 }, goal: 2, charted: true }
  - { name: nested-write, unit: millis, ours: 744.62, against: { name: paimon-rust, value: 469.352 }, goal: 2, charted: true }
  - { name: nested-columns, unit: millis, ours: 84.3201, against: { name: paimon-rust, value: 30.436 }, goal: 2, charted: true }
  - { name: nested-objects, unit: millis, ours: 145.945, against: { name: Java API, value: 185.33 }, goal: 2, charted: true }
  - { name: nested-get-many, unit: millis, ours: 52.6111, against: { name: Java API, value: 32.195 }, goal: 2, charted: true }
  - { name: "flat-write, its rate", unit: rate, ours: 760075, against: { name: the target, value: 500000 }, goal: 1 }
  - { name: "flat-objects, its rate", unit: rate, ours: 2393040, against: { name: the target, value: 1000000 }, goal: 1 }
  - { name: "flat-get-many, its rate", unit: rate, ours: 143355, against: { name: the target, value: 100000 }, goal: 1 }
  - { name: "flat-columns, against DuckDB", unit: millis, ours: 121.982, against: { name: DuckDB, value: 120.067 }, goal: 0.5 }
details: |
  | Rows or keys a second | In a call | Lochan | Java API | paimon-rust | PyPaimon | DuckDB |
  | --- | --- | --- | --- | --- | --- | --- |
  | flat-write | 500,000 | 760,075 | 308,062 | 729,429 | 40,111 | - |
  | flat-columns | 500,000 | 4,098,982 | 7,484,694 | 8,550,370 | 7,515,068 | 4,164,342 |
  | flat-objects | 500,000 | 2,393,037 | 3,529,279 | 743,460 | 257,721 | - |
  | flat-get-many | 10,000 | 143,355 | 147,580 | 52,730 | 12,422 | - |
  | 200-columns-write | 25,000 | 18,447 | 5,248 | 25,601 | 3,930 | - |
  | 200-columns-columns | 25,000 | 163,679 | 244,274 | 312,359 | 210,525 | 153,097 |
  | 200-columns-objects | 25,000 | 42,199 | 117,674 | 42,399 | 8,472 | - |
  | 200-columns-get-many | 500 | 19,705 | 64,218 | 7,578 | 1,874 | - |
  | long-strings-write | 25,000 | 48,540 | 90,720 | 128,318 | 34,928 | - |
  | long-strings-columns | 25,000 | 495,390 | 379,041 | 757,897 | 495,108 | 407,129 |
  | long-strings-objects | 25,000 | 345,920 | 345,170 | 507,079 | 261,495 | - |
  | long-strings-get-many | 500 | 56,308 | 124,564 | 9,315 | 8,447 | - |
  | nested-write | 250,000 | 335,742 | 134,948 | 532,649 | 21,078 | - |
  | nested-columns | 250,000 | 2,964,892 | 3,330,624 | 8,213,957 | 3,875,188 | 3,819,080 |
  | nested-objects | 250,000 | 1,712,974 | 1,348,945 | 505,420 | 48,306 | - |
  | nested-get-many | 5,000 | 95,037 | 155,304 | 54,886 | 11,913 | - |

  | Time | Lochan | Java API | paimon-rust | PyPaimon | DuckDB | Java API / Lochan | paimon-rust / Lochan | PyPaimon / Lochan | DuckDB / Lochan |
  | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |
  | flat-write | 658 ms | 1.62 s | 685 ms | 12.47 s | refused | 2.47x | 1.04x | 18.9x | - |
  | flat-write-one | 16.2 ms | 41.2 ms | 10.3 ms | 10.4 ms | refused | 2.54x | 0.64x | 0.64x | - |
  | flat-columns | 122 ms | 66.8 ms | 58.5 ms | 66.5 ms | 120 ms | 0.55x | 0.48x | 0.55x | 0.98x |
  | flat-objects | 209 ms | 142 ms | 673 ms | 1.94 s | refused | 0.68x | 3.22x | 9.29x | - |
  | flat-get-many | 69.8 ms | 67.8 ms | 190 ms | 805 ms | refused | 0.97x | 2.72x | 11.5x | - |
  | flat-get-one | 1.1 ms | 0.4 ms | 3.7 ms | 9.3 ms | refused | 0.33x | 3.45x | 8.79x | - |
  | 200-columns-write | 1.36 s | 4.76 s | 977 ms | 6.36 s | refused | 3.51x | 0.72x | 4.69x | - |
  | 200-columns-columns | 153 ms | 102 ms | 80.0 ms | 119 ms | 163 ms | 0.67x | 0.52x | 0.78x | 1.07x |
  | 200-columns-objects | 592 ms | 212 ms | 590 ms | 2.95 s | refused | 0.36x | 1.00x | 4.98x | - |
  | 200-columns-get-many | 25.4 ms | 7.8 ms | 66.0 ms | 267 ms | refused | 0.31x | 2.60x | 10.5x | - |
  | long-strings-write | 515 ms | 276 ms | 195 ms | 716 ms | refused | 0.54x | 0.38x | 1.39x | - |
  | long-strings-columns | 50.5 ms | 66.0 ms | 33.0 ms | 50.5 ms | 61.4 ms | 1.31x | 0.65x | 1.00x | 1.22x |
  | long-strings-objects | 72.3 ms | 72.4 ms | 49.3 ms | 95.6 ms | refused | 1.00x | 0.68x | 1.32x | - |
  | long-strings-get-many | 8.9 ms | 4.0 ms | 53.7 ms | 59.2 ms | refused | 0.45x | 6.04x | 6.67x | - |
  | nested-write | 745 ms | 1.85 s | 469 ms | 11.86 s | refused | 2.49x | 0.63x | 15.9x | - |
  | nested-columns | 84.3 ms | 75.1 ms | 30.4 ms | 64.5 ms | 65.5 ms | 0.89x | 0.36x | 0.77x | 0.78x |
  | nested-objects | 146 ms | 185 ms | 495 ms | 5.18 s | refused | 1.27x | 3.39x | 35.5x | - |
  | nested-get-many | 52.6 ms | 32.2 ms | 91.1 ms | 420 ms | refused | 0.61x | 1.73x | 7.98x | - |

  - DuckDB, refused: only its columns are timed (flat-write, flat-write-one, flat-objects, flat-get-many, flat-get-one, 200-columns-write, 200-columns-objects, 200-columns-get-many, long-strings-write, long-strings-objects, long-strings-get-many, nested-write, nested-objects, nested-get-many)
