machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures: []
details: |
  | 4,000 images of 64 kB | BLOB | CPU | BYTES | CPU |
  | --- | --- | --- | --- | --- |
  | Load, from a table with the images | 1.39 s | 1.64 s | 2.03 s | 3.04 s |
  | Read every image | 1.34 s | 1.56 s | 1.37 s | 2.02 s |
  | Read one image | 33.6 ms | 34.4 ms | 137 ms | 247 ms |
  | Update another column of a tenth of the rows | 83.5 ms | 87.6 ms | 1.85 s | 2.78 s |
  | Sum that column | 8.4 ms | 10.4 ms | 16.1 ms | 18.1 ms |
