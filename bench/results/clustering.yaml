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
  | As written | 828 ms | 1.42 s | 163 of 163 | 131 ms |
  | Clustered by `order` | 834 ms | 1.43 s | 18 of 163 | 36.9 ms |
  | Clustered by `zorder` | 1.20 s | 1.86 s | 8 of 163 | 27.3 ms |
  | Clustered by `hilbert` | 1.20 s | 1.85 s | 6 of 163 | 34.5 ms |
  | Sort compaction by `hilbert` | 1.38 s | 2.11 s | 7 of 163 | 31.7 ms |

  | One of many values | Write | Its CPU time | Files read | Query |
  | --- | --- | --- | --- | --- |
  | No index | 833 ms | 1.44 s | 133 of 163 | 64.7 ms |
  | Bloom filter | 1.89 s | 2.72 s | 1 of 163 | 24.2 ms |
  | Bitmap | 3.22 s | 4.41 s | 1 of 163 | 75.2 ms |
