about: A launch of larger groups runs, although its grid fits alternate scratch that has one slot an engine.
needs: {alternate: true}
limits: {use-once: 1GiB}
sim: {firmware: 1000}
steps:
  - {launch: {frame: 1024, grid: engines}, expect: alternate}
  - launch: {frame: 1024, grid: 1, block: 256}
