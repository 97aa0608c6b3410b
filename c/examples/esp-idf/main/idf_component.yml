dependencies:
  # This example lies in the component.
  fixel:
    path: ../../..
