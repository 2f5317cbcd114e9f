# Apart from bandwidth.yaml, whose wall time should not be padded by checking these gigabytes.
about: Copies within the device are timed, as the yardstick for the kernels.
steps:
  - repeat: 3
    steps:
      - copy: 1GiB
