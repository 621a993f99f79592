machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: "A client that only counts rows, prepared", unit: rate, ours: 1290820, against: { name: MySQL, value: 1643330 }, goal: 0.5 }
  - { name: "`mysql --quick`", unit: rate, ours: 632450, against: { name: MySQL, value: 714295 }, goal: 0.5 }
  - { name: "`mysql2`, text", unit: rate, ours: 441128, against: { name: MySQL, value: 520147 }, goal: 0.5 }
  - { name: "`mysql2`, prepared", unit: rate, ours: 392647, against: { name: MySQL, value: 516238 }, goal: 0.5 }
details: |
  | 1,000,000 rows of 9 columns, rows/s | MySQL 8.0 | Lochan | Lochan / MySQL |
  | --- | --- | --- | --- |
  | A client that only counts rows, prepared | 1,643,327 | 1,290,823 | 0.79x |
  | `mysql --quick` | 714,295 | 632,450 | 0.89x |
  | `mysql2`, text | 520,147 | 441,128 | 0.85x |
  | `mysql2`, prepared | 516,238 | 392,647 | 0.76x |
