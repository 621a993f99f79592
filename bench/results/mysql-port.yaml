machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: "A client that only counts rows, prepared", unit: rate, ours: 1267660, against: { name: MySQL, value: 1665210 }, goal: 0.5 }
  - { name: "`mysql --quick`", unit: rate, ours: 810748, against: { name: MySQL, value: 867556 }, goal: 0.5 }
  - { name: "`mysql2`, text", unit: rate, ours: 519931, against: { name: MySQL, value: 657613 }, goal: 0.5 }
  - { name: "`mysql2`, prepared", unit: rate, ours: 502930, against: { name: MySQL, value: 430435 }, goal: 0.5 }
details: |
  | 1,000,000 rows of 9 columns, rows/s | MySQL 8.0 | Lochan | Lochan / MySQL |
  | --- | --- | --- | --- |
  | A client that only counts rows, prepared | 1,665,208 | 1,267,663 | 0.76x |
  | `mysql --quick` | 867,556 | 810,748 | 0.93x |
  | `mysql2`, text | 657,613 | 519,931 | 0.79x |
  | `mysql2`, prepared | 430,435 | 502,930 | 1.17x |
