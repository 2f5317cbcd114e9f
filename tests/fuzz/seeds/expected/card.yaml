format: 1
gpu: {target: gfx90a, cus: 104}
known-failures:
  - cases: [other/*]
    gpus: [gfx9*]
    releases: [6.0, 6.3]
    symptom: assertion
    message: wave count
    assertions: true
    simulated: true
    reason: An example.
flakes:
  - {cases: area/example, symptom: crash, reason: An example.}
skips:
  - {cases: other/skipped, releases: 6.0, reason: An example.}
pins:
  - releases: [6.3]
    source: measured
    firmware: 92
    cases:
      area/example: [64 primary 13631488, 1024 use-once 524288]
