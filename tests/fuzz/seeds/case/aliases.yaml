about: x
steps:
  - &a {launch: small, expect: USO}
  - {repeat: 2, steps: [*a, sync]}
