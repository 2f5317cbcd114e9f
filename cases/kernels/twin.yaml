about: A frame size written into the code object behaves like the same size compiled in.
steps:
  - {launch: {kernel: twin, grid: cus, stream: compiled}}
  - {launch: {frame: 272, grid: cus, stream: patched}}
