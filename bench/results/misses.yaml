# Why a workload misses its goal, by a regular expression for `PART: WORKLOAD`. The first that matches counts.
# `npm run bench -- --page` puts the reasons into docs/performance.md.
