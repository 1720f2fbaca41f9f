expect 'Hello, world!' sh greet.sh
expect 'Hello, team!' sh greet.sh team
expect 'greet.sh: unknown option --wave' sh greet.sh --wave
