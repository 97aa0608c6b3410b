version: "@VERSION@"
description: Draws 3D models on small displays, with no heap and no floats
license: MIT OR Apache-2.0
targets:
  - esp32c5
  - esp32c6
  - esp32c61
  - esp32h2
dependencies:
  idf: ">=5.1"
