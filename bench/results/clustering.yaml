machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2
figures:
  - { name: "Clustered by `zorder`: files read", unit: percent, ours: 4.90798, against: { name: the target, value: 10 }, goal: 1 }
  - { name: "Clustered by `hilbert`: files read", unit: percent, ours: 3.68098, against: { name: the target, value: 10 }, goal: 1 }
  - { name: "Sort compaction by `hilbert`: files read", unit: percent, ours: 4.29448, against: { name: the target, value: 10 }, goal: 1 }
  - { name: "Bloom filter: files read", unit: percent, ours: 0.613497, against: { name: the target, value: 10 }, goal: 1 }
  - { name: "Bitmap: files read", unit: percent, ours: 0.613497, against: { name: the target, value: 10 }, goal: 1 }
details: |
  | A range of two columns | Write | Its CPU time | Files read | Query |
  | --- | --- | --- | --- | --- |
  | As written | 686 ms | 1.17 s | 163 of 163 | 95.1 ms |
  | Clustered by `order` | 709 ms | 1.22 s | 18 of 163 | 25.8 ms |
  | Clustered by `zorder` | 994 ms | 1.58 s | 8 of 163 | 20.3 ms |
  | Clustered by `hilbert` | 1.02 s | 1.63 s | 6 of 163 | 13.0 ms |
  | Sort compaction by `hilbert` | 1.06 s | 1.73 s | 7 of 163 | 14.5 ms |

  | One of many values | Write | Its CPU time | Files read | Query |
  | --- | --- | --- | --- | --- |
  | No index | 707 ms | 1.18 s | 133 of 163 | 56.1 ms |
  | Bloom filter | 1.28 s | 1.92 s | 1 of 163 | 26.7 ms |
  | Bitmap | 2.15 s | 3.04 s | 1 of 163 | 42.0 ms |
