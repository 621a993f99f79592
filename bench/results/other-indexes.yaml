machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: "ivf-sq, recall", unit: recall, ours: 0.975, against: { name: the target, value: 0.95 }, goal: 1 }
  - { name: "ivf-sq, one at a time, against exact search", unit: rate, ours: 630.867, against: { name: exact search, value: 33.8933 }, goal: 10 }
  - { name: "ivf-sq, 500 at once, against exact search", unit: rate, ours: 2115.09, against: { name: exact search, value: 92.8725 }, goal: 10 }
  - { name: "ivf-sq, one at a time, against PyPaimon", unit: rate, ours: 630.867, against: { name: PyPaimon, value: 30.7795 }, goal: 2, charted: true }
  - { name: "ivf-sq, 500 at once, against PyPaimon", unit: rate, ours: 2115.09, against: { name: PyPaimon, value: 2203.61 }, goal: 2, charted: true }
  - { name: "ivf-pq, recall", unit: recall, ours: 0.9806, against: { name: the target, value: 0.95 }, goal: 1 }
  - { name: "ivf-pq, one at a time, against exact search", unit: rate, ours: 343.371, against: { name: exact search, value: 33.8933 }, goal: 10 }
  - { name: "ivf-pq, 500 at once, against exact search", unit: rate, ours: 776.116, against: { name: exact search, value: 92.8725 }, goal: 10 }
  - { name: "ivf-pq, one at a time, against PyPaimon", unit: rate, ours: 343.371, against: { name: PyPaimon, value: 1.26623 }, goal: 2, charted: true }
  - { name: "ivf-pq, 500 at once, against PyPaimon", unit: rate, ours: 776.116, against: { name: PyPaimon, value: 49.6325 }, goal: 2, charted: true }
  - { name: "diskann, recall", unit: recall, ours: 0.998, against: { name: the target, value: 0.95 }, goal: 1 }
  - { name: "diskann, one at a time, against exact search", unit: rate, ours: 226.681, against: { name: exact search, value: 33.8933 }, goal: 10 }
  - { name: "diskann, 500 at once, against exact search", unit: rate, ours: 364.485, against: { name: exact search, value: 92.8725 }, goal: 10 }
  - { name: "diskann, one at a time, against PyPaimon", unit: rate, ours: 226.681, against: { name: PyPaimon, value: 6.26274 }, goal: 2, charted: true }
  - { name: "diskann, 500 at once, against PyPaimon", unit: rate, ours: 364.485, against: { name: PyPaimon, value: 582.579 }, goal: 2, charted: true }
  - { name: "hnsw, recall", unit: recall, ours: 0.998, against: { name: the target, value: 0.95 }, goal: 1 }
  - { name: "hnsw, one at a time, against exact search", unit: rate, ours: 395.359, against: { name: exact search, value: 33.8933 }, goal: 10 }
  - { name: "hnsw, 500 at once, against exact search", unit: rate, ours: 948.492, against: { name: exact search, value: 92.8725 }, goal: 10 }
  - { name: "ivf-hnsw-sq, recall", unit: recall, ours: 0.988, against: { name: the target, value: 0.95 }, goal: 1 }
  - { name: "ivf-hnsw-sq, one at a time, against exact search", unit: rate, ours: 198.086, against: { name: exact search, value: 33.8933 }, goal: 10 }
  - { name: "ivf-hnsw-sq, 500 at once, against exact search", unit: rate, ours: 288.767, against: { name: exact search, value: 92.8725 }, goal: 10 }
details: |
  | The nearest 10 | Build | Recall | Queries/s, one at a time | CPU each | Queries/s, 500 at once | CPU each |
  | --- | --- | --- | --- | --- | --- | --- |
  | Exact |  | 1.000 | 34 | 30.66 ms | 93 | 10.91 ms |
  | `ivf-sq`, `ivf.nprobe=4` | 11.12 s (CPU 13.10 s) | 0.975 | 631 | 2.00 ms | 2115 | 0.51 ms |
  | The same, by PyPaimon |  | 0.976 | 31 | 33.91 ms | 2204 | 0.67 ms |
  | `ivf-pq`, `ivf.nprobe=4,ivf.refine_factor=4` | 26.20 s (CPU 30.96 s) | 0.981 | 343 | 3.48 ms | 776 | 1.43 ms |
  | The same, by PyPaimon |  | 0.981 | 1 | 812.50 ms | 50 | 20.41 ms |
  | `diskann`, `diskann.l_search=64` | 283.64 s (CPU 289.34 s) | 0.998 | 227 | 5.62 ms | 364 | 3.19 ms |
  | The same, by PyPaimon |  | 0.996 | 6 | 281.72 ms | 583 | 2.82 ms |
  | `hnsw`, `hnsw.ef_search=32` | 205.45 s (CPU 207.71 s) | 0.998 | 395 | 3.23 ms | 948 | 1.17 ms |
  | `ivf-hnsw-sq`, `ivf.nprobe=16,hnsw.ef_search=16` | 50.42 s (CPU 52.97 s) | 0.988 | 198 | 5.75 ms | 289 | 3.53 ms |
