# The built-in workflows. One of the same name, in the config or in .factory.yaml, takes its place.
workflows:
  issue:
    description: Have factory draft requirements and implement them
    steps: [requirements, implement, publish]
  direct:
    description: Have factory implement this as it stands, without a draft
    steps: [implement, publish]
  design:
    description: Have factory draft requirements and a design, then implement them
    steps:
      - requirements
      - name: design
        approve: true
        ask: >-
          Design the change that the approved requirements ask for. Say which parts of the code change and how they
          fit together, which interfaces and stored data are affected, and how it will be tested. Name the
          alternatives that you rejected and why, and the main risks.
      - implement
      - publish
  answer:
    description: Have factory look into this and reply, without changing code
    steps:
      - name: answer
        post: true
        ask: >-
          Investigate what the issue asks, and write the reply to its author. Give the answer first, then the
          evidence, naming the files and commands that show it. Say plainly what you could not find out.
