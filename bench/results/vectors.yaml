machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: "ivf-flat, recall", unit: recall, ours: 0.981, against: { name: the target, value: 0.95 }, goal: 1 }
  - { name: "ivf-flat, one at a time, against exact search", unit: rate, ours: 569.976, against: { name: exact search, value: 27.6919 }, goal: 10 }
  - { name: "ivf-flat, 500 at once, against exact search", unit: rate, ours: 2150.97, against: { name: exact search, value: 90.1567 }, goal: 10 }
  - { name: "ivf-flat, one at a time, against PyPaimon", unit: rate, ours: 569.976, against: { name: PyPaimon, value: 21.5869 }, goal: 2, charted: true }
  - { name: "ivf-flat, 500 at once, against PyPaimon", unit: rate, ours: 2150.97, against: { name: PyPaimon, value: 521.123 }, goal: 2, charted: true }
details: |
  | The nearest 10 | Build | Recall | Queries/s, one at a time | CPU each | Queries/s, 500 at once | CPU each |
  | --- | --- | --- | --- | --- | --- | --- |
  | Exact |  | 1.000 | 28 | 34.93 ms | 90 | 11.11 ms |
  | `ivf-flat`, `ivf.nprobe=4` | 9.45 s (CPU 11.27 s) | 0.981 | 570 | 2.17 ms | 2151 | 0.48 ms |
  | The same, by PyPaimon |  | 0.981 | 22 | 39.79 ms | 521 | 3.25 ms |
