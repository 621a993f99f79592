machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: filter, unit: rate, ours: 5062920, against: { name: Flink, value: 1396260 }, goal: 3, charted: true }
  - { name: aggregate, unit: rate, ours: 2184610, against: { name: Flink, value: 143897 }, goal: 3, charted: true }
  - { name: window, unit: rate, ours: 3244890, against: { name: Flink, value: 612295 }, goal: 3, charted: true }
  - { name: join, unit: rate, ours: 2497470, against: { name: Flink, value: 414625 }, goal: 3, charted: true }
  - { name: top-n, unit: rate, ours: 2626780, against: { name: Flink, value: 286664 }, goal: 3, charted: true }
  - { name: lookup, unit: rate, ours: 2751660, against: { name: Flink, value: 223015 }, goal: 3, charted: true }
details: |
  | Time | Lochan | Flink | Flink / Lochan |
  | --- | --- | --- | --- |
  | filter-start-up | 15.1 ms | 1.19 s | 78.3x |
  | filter | 1.00 s | 4.77 s | 4.75x |
  | aggregate-start-up | 13.8 ms | 1.23 s | 88.6x |
  | aggregate | 2.30 s | 35.97 s | 15.6x |
  | window-start-up | 13.9 ms | 1.00 s | 72.4x |
  | window | 1.55 s | 9.17 s | 5.90x |
  | join-start-up | 15.7 ms | 1.40 s | 89.2x |
  | join | 2.22 s | 14.66 s | 6.61x |
  | top-n-start-up | 11.0 ms | 811 ms | 73.7x |
  | top-n | 1.91 s | 18.25 s | 9.53x |
  | lookup-start-up | 15.8 ms | 944 ms | 59.7x |
  | lookup | 1.83 s | 23.36 s | 12.7x |
