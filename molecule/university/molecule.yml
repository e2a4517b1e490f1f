---
scenario:
  test_sequence: [destroy, create, converge, idempotence, side_effect, verify, destroy]
