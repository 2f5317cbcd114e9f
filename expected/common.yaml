# What holds on every GPU, or on a whole family. docs/findings.md describes each failure.
format: 1

known-failures:
  - cases: pressure/two-use-once-streams
    releases: [6.0, 6.1, 6.3, 6.4, 7.2]
    symptom: refused-instead-of-waiting
    reason: ROCr never arms its wait for use-once scratch, so the second request fails at once.

  - cases: pressure/failure-after-queue-destroyed
    releases: [6.1, 6.3, 6.4, 7.2]
    symptom: crash
    message: after a queue was destroyed
    reason: &stale ROCr keeps destroyed queues in a list that a failing allocation walks.

  - cases: &reducing [pressure/reduced-occupancy, settings/unaligned-limit]
    gpus: &uneven-cards [mi250x, mi300a, mi300x]
    releases: [6.0, 6.1, 6.3, 6.4, 7.2]
    assertions: false
    simulated: true
    symptom: uneven-wave-count
    reason: &uneven ROCr lowers occupancy to a wave count that the engines cannot share equally.
  - cases: *reducing
    gpus: *uneven-cards
    releases: [6.0, 6.1, 6.3, 6.4, 7.2]
    assertions: true
    symptom: assertion
    message: Invalid scratch wave count
    reason: *uneven
  # This release has 4 GiB of pool for all XCCs, so the large kernel is reduced on an empty GPU.
  - cases: [grids/large, grids/large-every-word]
    gpus: [mi300a, mi300x]
    releases: [6.0]
    assertions: false
    simulated: true
    symptom: uneven-wave-count
    reason: *uneven

  - cases: boundaries/wide-wave-over-maximum
    gpus: &narrow-field [gfx10??, gfx11??]
    releases: [6.0, 6.1, 6.3, 6.4, 7.2]
    assertions: false
    simulated: true
    symptom: wave-size-too-small
    reason: &wide ROCr checks a wave64 frame as if it were wave32, and WAVESIZE overflows.
  - cases: boundaries/wide-wave-over-maximum
    gpus: *narrow-field
    releases: [6.0, 6.1, 6.3, 6.4, 7.2]
    assertions: true
    symptom: assertion
    message: WAVESIZE Overflow
    reason: *wide

  - cases: kernels/deep-stack
    releases: [6.0, 6.1, 6.3]
    symptom: frame-shortened
    message: cut to 16384 bytes
    reason: HIP cuts a dynamic stack to 16 KiB after accepting a larger limit.

  - cases: queues/lagging-read-index
    releases: [6.1, 6.3]
    symptom: stray-allocation
    reason: &lagging ROCr sizes scratch from the packet at the read index, which can lag.
  - cases: queues/lagging-read-index
    releases: [6.0, 6.1, 6.3]
    symptom: wave-size-too-small
    message: gives it 0
    reason: *lagging

  - cases: reclaim/default-limit
    releases: [6.1, 6.3]
    gpus: [mi300x]
    symptom: path-not-reached
    reason: The default async limit is worked out in 32 bits, and is 0 with eight XCCs.

  - cases: [settings/async-reclaim-off, settings/values/enable-async-reclaim@value=0]
    releases: [6.4, 7.2]
    assertions: true
    symptom: assertion
    message: Asynchronous scratch reclaim capability not set
    reason: ROCr asserts that async reclaim has not been switched off.

  - cases: queues/created-without-reserve
    releases: [6.0, 6.1, 6.3, 6.4]
    symptom: call-failed
    message: hsa_queue_create failed
    reason: A private size given at queue creation becomes a request for zero bytes.

  - cases: [pressure/queue-creation-fails, queues/created-without-reserve]
    releases: [7.2]
    assertions: true
    symptom: assertion
    message: "an assertion: `scratch.main_queue_base' failed"
    reason: When a queue cannot be created, ROCr releases scratch that it never acquired.

  - cases: &unaligned [settings/unaligned-limit]
    releases: [6.1, 6.3, 6.4, 7.2]
    symptom: wrong-path
    message: the reserve is not whole pages
    reason: &reserve A reserve that is not whole pages misaligns every retained block after it.
  - cases: *unaligned
    releases: [6.1, 6.3, 6.4, 7.2]
    symptom: unexpected-refusal
    message: the reserve is not whole pages
    reason: *reserve

  - cases: queues/alive-at-exit
    releases: [6.4, 7.2]
    assertions: true
    symptom: assertion
    message: ScratchCache not empty at shutdown
    reason: HIP leaves a CU-masked queue alive at exit, and ROCr asserts that none holds scratch.

  - cases: settings/pool-below-reserve
    releases: [6.0, 6.1, 6.3, 6.4, 7.2]
    assertions: false
    symptom: call-failed
    message: the reserve is larger than the pool
    reason: &no-room ROCr creates no queue when the reserve does not fit the pool.
  - cases: settings/pool-below-reserve
    releases: [6.0, 6.1, 6.3, 6.4, 7.2]
    assertions: true
    symptom: assertion
    message: Could not allocate reserved memory
    reason: *no-room

  - cases: pressure/refusal-then-destroy
    releases: [7.2]
    symptom: hang-after-refusal
    reason: HIP no longer aborts on a queue error, and does not wake those who wait for the queue.

skips:
  # Its symptoms cannot be listed: stress would then pass over wrong data and hangs of any cause.
  - cases: reclaim/racing-limit
    releases: [6.1, 6.3]
    reason: No lock keeps a reclaim from freeing a new grant, which corrupts data or hangs.

flakes:
  - cases: reclaim/racing-limit
    releases: [6.4, 7.2]
    symptom: unexpected-refusal
    message: no ALLOC had failed
    reason: &granted A reclaim just after a grant makes the handler take the request for a failed one.
  - cases: reclaim/racing-limit
    releases: [6.4, 7.2]
    symptom: queue-error
    message: ran out of resources with no request for scratch
    reason: *granted

  - cases: [reclaim/limit-during-queue-creation, reclaim/racing-limit]
    releases: [6.1, 6.3, 6.4, 7.2]
    symptom: wrong-path
    message: &creating its queue was created while the limit changed
    reason: &missed A new queue reads the limit before it joins the list that a change walks.
  - cases: [reclaim/limit-during-queue-creation, reclaim/racing-limit]
    releases: [6.1, 6.3, 6.4, 7.2]
    symptom: wrong-size
    message: *creating
    reason: *missed

  - cases: reclaim/queue-creation-during-reclaim
    releases: [6.1, 6.3, 6.4, 7.2]
    symptom: crash
    message: while the async limit was changing and a queue was created
    reason: A new queue moves the list of queues while a change of the limit is walking it.

  - cases: reclaim/under-use-once-kernel
    releases: [6.1, 6.3]
    symptom: hang
    message: after use-once scratch was reclaimed
    reason: A reclaim clears the signal with which the firmware is returning use-once scratch.
  - cases: [reclaim/under-use-once-kernel, reclaim/racing-limit]
    releases: [7.2]
    assertions: true
    symptom: assertion
    message: "while returning scratch: `scratch.main_queue_base' failed"
    reason: &twice A reclaim releases use-once scratch, and the firmware's return releases it again.
  - cases: [reclaim/under-use-once-kernel, reclaim/racing-limit]
    releases: [7.2]
    assertions: true
    symptom: assertion
    message: "during a reclaim: `scratch.main_queue_base' failed"
    reason: *twice

  # What the freed queue holds decides how the use after free ends.
  - cases: pressure/failure-after-queue-destroyed
    releases: [6.1, 6.3, 6.4, 7.2]
    assertions: true
    symptom: assertion
    message: should support async scratch, but flag is not set
    reason: *stale
  - cases: pressure/failure-after-queue-destroyed
    releases: [6.1, 6.3, 6.4, 7.2]
    symptom: hang
    message: with an event for a queue that is gone
    reason: *stale

  # On a card that is not listed above, its numbers of CUs and engines decide.
  - cases: *reducing
    releases: [6.0, 6.1, 6.3, 6.4, 7.2]
    uneven-engines: true
    simulated: true
    symptom: uneven-wave-count
    reason: *uneven
  - cases: *reducing
    releases: [6.0, 6.1, 6.3, 6.4, 7.2]
    uneven-engines: true
    symptom: assertion
    message: Invalid scratch wave count
    reason: *uneven

  - cases: queues/request-ids
    releases: [6.1, 6.3]
    symptom: wrong-dispatch-id
    reason: ALLOC END rereads the live read index after the queue has restarted.

  - cases: [queues/cooperative*]
    symptom: crash-at-exit
    message: after using a cooperative queue
    reason: The cooperative queue returns its scratch to a cache that is already destroyed.
