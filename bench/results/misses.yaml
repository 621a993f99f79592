# Why a workload misses its goal, by a regular expression for `PART: WORKLOAD`. The first that matches counts.
# `npm run bench -- --page` puts the reasons into docs/performance.md.

"s3: (load|merged-scan)": >-
  The store and its proxy take 0.8 s of the same two cores for each 210 MB, whichever engine asks. `node:http` copies each byte
  twice, which takes another 0.5 s.
"s3: 2 of 50 columns": >-
  The first query on a table needs six round trips in sequence: the hint, the snapshot, its lists, the manifests, the footer and
  the data. They are 190 ms of its 270.
"s3: 50 of 50 columns": >-
  Decoding the 50 columns alone takes 0.85 s of CPU, on the two cores that the store and its proxy share.
"commit-size: (dynamic-bucket|cross-partition): .*": >-
  Ten times the rows make several times the buckets, and a commit of scattered keys writes a file in each.
