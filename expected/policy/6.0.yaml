# ROCr of ROCm 6.0. docs/judging.md explains the keys.
format: 1
releases: [6.0]
runtime-versions: [1.12]

events: none
single-limit: 140MiB
single-limit-is-int: true
pool: 4GiB
max-wave-bytes: 8387584
