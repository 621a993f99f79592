machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: "join state: peak memory", unit: mebibytes, ours: 419.242, against: { name: the target, value: 512 }, goal: 1 }
  - { name: "lookup dimension: peak memory", unit: mebibytes, ours: 379.836, against: { name: the target, value: 512 }, goal: 1 }
details: |
  | In 512MB of memory | Its text | Time | Peak memory |
  | --- | --- | --- | --- |
  | join state | 732 MiB | 8.01 s | 419 MiB |
  | lookup dimension | 732 MiB | 2.99 s | 380 MiB |
