# The globals that selene allows.
base: lua51
globals:
  vim:
    any: true
  # With no message it narrows a type.
  assert:
    args:
      - type: any
      - type: string
        required: false
