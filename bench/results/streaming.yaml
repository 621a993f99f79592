machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: filter, unit: rate, ours: 4854070, against: { name: Flink, value: 1403710 }, goal: 3, charted: true }
  - { name: aggregate, unit: rate, ours: 2308660, against: { name: Flink, value: 204082 }, goal: 3, charted: true }
  - { name: window, unit: rate, ours: 3210920, against: { name: Flink, value: 655652 }, goal: 3, charted: true }
  - { name: join, unit: rate, ours: 2802140, against: { name: Flink, value: 456432 }, goal: 3, charted: true }
  - { name: top-n, unit: rate, ours: 2348620, against: { name: Flink, value: 287836 }, goal: 3, charted: true }
  - { name: lookup, unit: rate, ours: 2282740, against: { name: Flink, value: 289805 }, goal: 3, charted: true }
details: |
  | Time | Lochan | Flink | Flink / Lochan |
  | --- | --- | --- | --- |
  | filter-start-up | 14.3 ms | 1.30 s | 90.7x |
  | filter | 1.04 s | 4.86 s | 4.65x |
  | aggregate-start-up | 10.6 ms | 1.36 s | 129.1x |
  | aggregate | 2.18 s | 25.86 s | 11.9x |
  | window-start-up | 11.2 ms | 1.14 s | 101.9x |
  | window | 1.57 s | 8.77 s | 5.59x |
  | join-start-up | 16.2 ms | 1.23 s | 75.7x |
  | join | 1.98 s | 13.28 s | 6.71x |
  | top-n-start-up | 15.3 ms | 953 ms | 62.2x |
  | top-n | 2.14 s | 18.32 s | 8.55x |
  | lookup-start-up | 20.2 ms | 981 ms | 48.5x |
  | lookup | 2.21 s | 18.23 s | 8.25x |
