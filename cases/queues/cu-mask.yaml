about: A stream masked to half the CUs has scratch of its own, sized for the whole device.
steps:
  - {launch: {frame: 64, grid: cus}, expect: primary}
  - create-stream: {stream: masked, cus: cus/2}
  - {launch: {frame: 64, grid: cus, stream: masked}, expect: primary}
  - launch: {frame: smallest-use-once, grid: cus, touch: edges, stream: masked}
    expect: use-once
  - {launch: {frame: 64, grid: cus}, expect: reused}
