# What holds on every GPU, or on a whole family. docs/findings.md describes each failure.
# `stress` ignores `cases` and `gpus`, so `when` or `assertion` must tell each from any other bug.
# Bounds at 7.13 and later were read in the source; no build of those releases was run.
format: 1

known-failures:
  - cases: pressure/two-use-once-streams
    fixed-in: 7.14
    symptom: refused-instead-of-waiting
    reason: ROCr never arms its wait for use-once scratch, so the second request fails at once.
    issue: &lifetime-fix https://github.com/ROCm/rocm-systems/pull/6631

  - cases: pressure/failure-after-queue-destroyed
    since: 6.1
    fixed-in: 7.14
    symptom: crash
    when: allocation-failed-after-destruction
    reason: &stale ROCr keeps destroyed queues in a list that a failing allocation walks.
    issue: *lifetime-fix

  - cases: &reducing [pressure/reduced-occupancy, settings/unaligned-limit]
    gpus: &uneven-cards [mi250x, mi300a, mi300x]
    since: 6.1
    assertions: false
    symptom: uneven-wave-count
    when: reduced-occupancy
    reason: &uneven ROCr lowers occupancy to a wave count that the engines cannot share equally.
  # Without scratch events, only the simulator sees the registers of use-once scratch.
  - cases: *reducing
    gpus: *uneven-cards
    fixed-in: 6.1
    assertions: false
    simulated: true
    symptom: uneven-wave-count
    when: reduced-occupancy
    reason: *uneven
  - cases: *reducing
    gpus: *uneven-cards
    assertion: Invalid scratch wave count
    reason: *uneven
  # This release has 4 GiB of pool for all XCCs, so the large kernel is reduced on an empty GPU.
  - cases: [grids/large, grids/large-every-word]
    gpus: [mi300a, mi300x]
    fixed-in: 6.1
    assertions: false
    simulated: true
    symptom: uneven-wave-count
    when: reduced-occupancy
    reason: *uneven

  - cases: pressure/reduced-below-a-group
    gpus: [w7500, strix-point]
    symptom: too-few-slots
    when: reduced-occupancy
    reason: ROCr lowers occupancy until an engine has too few slots for one work-group.

  - cases: boundaries/wide-wave-over-maximum
    gpus: &narrow-field [gfx10??, gfx11??]
    since: 6.1
    assertions: false
    symptom: wave-size-too-small
    when: wave-over-maximum
    reason: &wide ROCr checks a wave64 frame as if it were wave32, and WAVESIZE overflows.
  - cases: boundaries/wide-wave-over-maximum
    gpus: *narrow-field
    fixed-in: 6.1
    assertions: false
    simulated: true
    symptom: wave-size-too-small
    when: wave-over-maximum
    reason: *wide
  - cases: boundaries/wide-wave-over-maximum
    gpus: *narrow-field
    assertion: WAVESIZE Overflow
    reason: *wide
  - cases: boundaries/wide-wave-over-maximum
    gpus: &wide-field [gfx120?]
    since: 7.13
    assertions: false
    simulated: true
    symptom: wave-size-too-small
    when: wave-over-maximum
    reason: *wide
  - cases: boundaries/wide-wave-over-maximum
    gpus: *wide-field
    since: 7.13
    assertion: WAVESIZE Overflow
    reason: *wide

  - cases: queues/destroy-in-flight
    hip: {fixed-in: 6.3}
    symptom: memory-growth
    when: queues-kept
    reason: HIP never destroys the queue of a CU-masked stream, so its scratch stays bound.

  - cases: kernels/deep-stack
    hip: {fixed-in: 6.4}
    symptom: frame-shortened
    when: frame-of-16-kib
    reason: HIP cuts a dynamic stack to 16 KiB after accepting a larger limit.
    issue: https://github.com/ROCm/clr/commit/c76223c4b

  - cases: queues/lagging-read-index
    since: 6.1
    fixed-in: 6.4
    symptom: stray-allocation
    when: empty-grant
    reason: &lagging ROCr sizes scratch from the packet at the read index, which can lag.
    issue: &lagging-fix https://github.com/ROCm/rocm-systems/commit/d90fbee9c
  - cases: queues/lagging-read-index
    fixed-in: 6.4
    symptom: wave-size-too-small
    when: empty-grant
    reason: *lagging
    issue: *lagging-fix

  - cases: reclaim/default-limit
    gpus: [mi300x]
    since: 6.1
    fixed-in: 6.4
    symptom: path-not-reached
    when: zero-async-limit
    reason: The default async limit is worked out in 32 bits, and is 0 with eight XCCs.

  - cases: [settings/async-reclaim-off, settings/values/enable-async-reclaim@value=0]
    since: 6.4
    assertion: Asynchronous scratch reclaim capability not set
    reason: ROCr asserts that async reclaim has not been switched off.

  - cases: queues/created-without-reserve
    symptom: call-failed
    when: [queue-creation-failed, no-reserve]
    reason: &zero-bytes A private size given at queue creation becomes a request for zero bytes.

  - cases: paths/alternate-larger-group
    since: 6.1
    fixed-in: 6.4
    symptom: too-few-slots
    when: outgrew-alternate
    reason: Alternate scratch is offered by the grid's size alone, whatever the size of its groups.

  - cases: queues/launch-on-created-scratch
    symptom: wave-size-too-small
    when: queue-created-empty
    reason: &no-slots A queue that is created with a private size offers it to kernels, with no slots.
  # What is left of it under --no-guards.
  - cases: queues/launch-on-created-scratch
    symptom: too-few-slots
    when: queue-created-empty
    reason: *no-slots

  - cases: [pressure/queue-creation-fails, queues/created-without-reserve]
    since: 7.0
    fixed-in: 7.13
    assertion: &no-scratch "`scratch.main_queue_base' failed"
    when: during-queue-creation
    reason: &never-had When a queue cannot be created, ROCr releases scratch that it never acquired.
  - cases: pressure/queue-creation-fails
    since: 7.0
    fixed-in: 7.13
    assertions: false
    symptom: crash
    when: [during-queue-creation, queue-denied]
    reason: *never-had
  - cases: settings/pool-below-reserve
    since: 7.0
    fixed-in: 7.13
    assertions: false
    symptom: crash
    when: reserve-exceeds-pool
    reason: *never-had

  # The ROCr of its own release dies first. HIP 7.15 passes, and none in between was tried.
  - cases: pressure/queue-creation-fails
    since: 7.13
    hip: {since: 7.0, fixed-in: 7.15}
    symptom: crash
    when: [during-queue-creation, queue-denied]
    reason: HIP crashes when ROCr reports that a queue cannot be created.

  - cases: settings/unaligned-limit
    since: 6.1
    symptom: wrong-path
    when: unaligned-reserve
    reason: &reserve A reserve that is not whole pages misaligns every retained block after it.
  - cases: settings/unaligned-limit
    since: 6.1
    symptom: unexpected-refusal
    when: unaligned-reserve
    reason: *reserve

  - cases: queues/no-addresses-for-pool
    symptom: crash
    when: pool-without-addresses
    reason: A pool that got no addresses is taken to start at 0, and swallows other mappings.
    issue: https://github.com/ROCm/rocm-systems/pull/10509

  - cases: queues/alive-at-exit
    since: 6.4
    assertion: ScratchCache not empty at shutdown
    reason: HIP leaves a CU-masked queue alive at exit, and ROCr asserts that none holds scratch.

  - cases: settings/pool-below-reserve
    symptom: call-failed
    when: reserve-exceeds-pool
    reason: &no-room ROCr creates no queue when the reserve does not fit the pool.
  - cases: settings/pool-below-reserve
    fixed-in: 7.14
    assertion: Could not allocate reserved memory
    reason: *no-room

  - cases: pressure/refusal-then-destroy
    hip: {since: 7.0}
    symptom: hang-after-refusal
    when: during-stream-destruction
    reason: HIP 7 neither aborts on a queue error nor wakes those who wait for the queue.
    issue: https://github.com/ROCm/rocm-systems/pull/11858

  - cases: reclaim/after-refusal
    since: 6.1
    symptom: hang
    when: reclaim-of-refused-queue
    reason: A refusal leaves its size in the queue, so a reclaim waits for scratch that it never had.

skips:
  - cases: queues/lagging-round-the-ring
    fixed-in: 6.4
    reason: It would end at its first request, in the failure that queues/lagging-read-index shows.

  # All that follows the race is a flake, so the case could show nothing else.
  - cases: [reclaim/racing-limit, reclaim/request-behind-reclaim]
    since: 6.1
    fixed-in: 6.4
    reason: &unlocked No lock keeps a reclaim from freeing a new grant, which corrupts data or hangs.

flakes:
  # The queue's error races with the launch, which can also find the first block returned.
  - cases: pressure/two-use-once-streams
    since: 7.14
    symptom: any
    when: binding-at-zero
    reason: &restarted ROCr arms its wait for use-once scratch, and restarts the queue without any.
  - cases: pressure/two-use-once-streams
    since: 7.14
    symptom: refused-instead-of-waiting
    reason: *restarted

  - cases: reclaim/racing-limit
    since: 6.1
    symptom: unexpected-refusal
    when: [no-failed-alloc, reclaimed-since-request]
    reason: &granted A reclaim just after a grant makes the handler take the request for a failed one.
  - cases: reclaim/racing-limit
    since: 6.1
    symptom: queue-error
    when: [no-failed-alloc, reclaimed-since-request]
    reason: *granted

  - cases: [reclaim/limit-during-queue-creation, reclaim/racing-limit]
    since: 6.1
    symptom: wrong-path
    when: queue-missed-limit
    reason: &missed A new queue reads the limit before it joins the list that a change walks.
  - cases: [reclaim/limit-during-queue-creation, reclaim/racing-limit]
    since: 6.1
    symptom: wrong-size
    when: queue-missed-limit
    reason: *missed

  - cases: reclaim/queue-creation-during-reclaim
    since: 6.1
    fixed-in: 7.14
    symptom: crash
    when: limit-change-met-new-queue
    reason: A new queue moves the list of queues while a change of the limit is walking it.
  - cases: reclaim/queue-creation-during-reclaim
    since: 6.1
    fixed-in: 7.14
    symptom: crash
    when: allocation-met-new-queue
    reason: A new queue moves the list of queues while a failing allocation is walking it.

  - cases: reclaim/queue-destruction-during-reclaim
    since: 6.1
    symptom: crash
    when: walk-met-destruction
    reason: A queue can be destroyed while a limit change or a failing allocation is about to use it.

  - cases: reclaim/under-use-once-kernel
    since: 6.1
    fixed-in: 6.4
    symptom: hang
    when: use-once-reclaimed
    reason: &cleared A reclaim clears the signal with which the firmware is returning use-once scratch.
    issue: &cleared-fix https://github.com/ROCm/rocm-systems/commit/aa2f98e6f
  # With a long deadline, the simulated firmware gives up first.
  - cases: reclaim/under-use-once-kernel
    since: 6.1
    fixed-in: 6.4
    symptom: request-unanswered
    when: use-once-reclaimed
    reason: *cleared
    issue: *cleared-fix
  - cases: [reclaim/under-use-once-kernel, reclaim/racing-limit]
    since: 7.0
    symptom: any
    when: released-twice
    reason: A reclaim releases use-once scratch, and the firmware's return releases it again.
  - cases: reclaim/racing-limit
    since: 6.1
    fixed-in: 6.4
    symptom: any
    when: reclaim-overlapped
    reason: *unlocked

  # What the freed queue holds decides how the use after free ends.
  - cases: pressure/failure-after-queue-destroyed
    since: 6.1
    fixed-in: 7.14
    assertion: should support async scratch, but flag is not set
    when: allocation-failed-after-destruction
    reason: *stale
  - cases: pressure/failure-after-queue-destroyed
    since: 6.1
    fixed-in: 7.14
    symptom: hang
    when: [allocation-failed-after-destruction, event-of-gone-queue]
    reason: *stale
  # A change of the async limit walks that list too, and writes to the freed memory.
  - cases: pressure/failure-after-queue-destroyed
    since: 6.1
    fixed-in: 7.14
    symptom: any
    when: limit-changed-after-destruction
    reason: ROCr keeps destroyed queues in a list that a change of the limit walks.

  # On a card that is not listed above, its numbers of CUs and engines decide.
  - cases: *reducing
    uneven-engines: true
    symptom: uneven-wave-count
    when: reduced-occupancy
    reason: *uneven
  - cases: *reducing
    uneven-engines: true
    assertion: Invalid scratch wave count
    reason: *uneven

  - cases: queues/destroy-in-flight
    hip: &self-deadlocking {fixed-in: 7.15}
    symptom: hang
    when: handler-destroys-queue
    reason: &self-deadlock HIP can destroy a queue on ROCr's handler thread, which then waits for itself.
  - cases: queues/destroy-in-flight
    hip: *self-deadlocking
    symptom: unsettled
    when: handler-destroys-queue
    reason: *self-deadlock
  - cases: queues/destroy-in-flight
    hip: *self-deadlocking
    symptom: memory-growth
    when: handler-destroys-queue
    reason: *self-deadlock

  - cases: queues/lagging-read-index
    fixed-in: 6.4
    symptom: any
    when: read-index-lags
    reason: *lagging
    issue: *lagging-fix

  # Only generated cases meet these endings.
  - cases: queues/created-without-reserve
    symptom: call-failed
    when: [queue-creation-failed, reserve-held]
    reason: *zero-bytes
  - cases: queues/created-without-reserve
    symptom: crash
    when: [during-initial-scratch, reserve-held]
    reason: *zero-bytes
  - cases: queues/created-without-reserve
    symptom: crash
    when: [during-initial-scratch, no-reserve]
    reason: *zero-bytes
  - cases: settings/unaligned-limit
    since: 6.1
    symptom: wrong-size
    when: [unaligned-reserve, reduced-occupancy]
    reason: *reserve
  - cases: settings/unaligned-limit
    fixed-in: 6.1
    symptom: unexpected-refusal
    when: unaligned-reserve
    reason: *reserve

  - cases: queues/destroy-while-asking
    symptom: hang
    when: destruction-met-packet
    reason: &overwritten A queue's destructor can overwrite the last word of its handler, and waits for ever.
  # With a long deadline, the simulated firmware gives up first.
  - cases: queues/destroy-while-asking
    symptom: request-unanswered
    when: destruction-met-packet
    reason: *overwritten
  - cases: [queues/destroy-after-completion, queues/destroy-in-flight]
    hip: {fixed-in: 6.3}
    symptom: crash
    when: stream-just-destroyed
    reason: HIP's completion handler reads from a stream that has been destroyed.

  - cases: "*"
    since: 6.1
    fixed-in: 6.3
    symptom: abort
    when: thread-affinity-failed
    reason: When a new thread has ended before its affinity is set, ROCr frees its arguments twice.

  - cases: queues/request-ids
    since: 6.1
    fixed-in: 6.4
    symptom: wrong-dispatch-id
    reason: ALLOC END rereads the live read index after the queue has restarted.

  - cases: queues/cooperative-threads
    symptom: crash-at-exit
    when: cooperative-launches-raced
    reason: HIP creates its cooperative queue with no lock, so threads can make two and leak one.
  - cases: queues/cooperative-threads
    since: 6.1
    symptom: any
    when: use-once-bit-undone
    reason: Setting a queue's profiling can undo the handler's change of its use-once bit.
  # 7.2.4 passes and 7.15 fails; none in between was tried.
  - cases: [queues/cooperative*]
    hip: {since: 7.3}
    symptom: crash
    when: during-cooperative-launch
    reason: A cooperative launch puts a barrier on the hardware queue that its idle stream gave up.
  - cases: [queues/cooperative*]
    symptom: crash-at-exit
    when: cooperative-queue-retains
    reason: The cooperative queue returns its scratch to a cache that is already destroyed.

  # The register allocator's choices decide, and a vendor's clang of the same number may differ.
  - cases: kernels/spills*
    gpus: [gfx942, gfx950]
    clang: {since: 20, fixed-in: 22}
    symptom: wrong-data
    when: accumulators-spilled
    reason: Clang reloads only two words of a triple that it spilled partly to a register.
  - cases: kernels/spills*
    clang: {fixed-in: 18}
    symptom: memory-fault
    when: unoptimised-kernel
    reason: At -O0, clang reloads registers before it has switched their lanes back on.
