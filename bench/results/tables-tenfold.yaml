machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 10
figures:
  - { name: peak memory, unit: mebibytes, ours: 928.816, against: { name: the target, value: 1024 }, goal: 1 }
details: |
  | Time | Lochan |
  | --- | --- |
  | load | 91.05 s |
  | upsert | 8.09 s |
  | first-merged-scan | 7.69 s |
  | merged-scan | 4.82 s |
  | merged-group-by | 1.25 s |
  | point-query | 17.1 ms |
  | compact | 52.46 s |
  | compacted-scan | 4.36 s |

  | CPU time, peak memory so far | Lochan |
  | --- | --- |
  | load | 126.84 s, 927 MiB |
  | upsert | 14.19 s, 927 MiB |
  | first-merged-scan | 13.43 s, 927 MiB |
  | merged-scan | 9.55 s, 927 MiB |
  | merged-group-by | 2.44 s, 927 MiB |
  | point-query | 23.1 ms, 927 MiB |
  | compact | 87.84 s, 929 MiB |
  | compacted-scan | 8.10 s, 929 MiB |

  Answers were not compared, as one engine ran.
