# The sample issues, each with what the stand-in does about it. An edit replaces
# "before" with "after"; without "before" it creates the file. The edits of
# different issues touch different lines, so that their branches merge cleanly.

- title: Add a --shout option
  body: |
    We print the greeting on the office wall display, and nobody can read it from
    the far end of the room. Could there be an option for capital letters?
  summary: Add a `--shout` option that prints the whole greeting in capital letters.
  draft: |
    ## Goal

    A greeting that can be read from across a room. With `--shout`, `greet.sh` prints it in capital letters.

    ## Behaviour

    | Command | Output |
    |---|---|
    | `sh greet.sh --shout` | `HELLO, WORLD!` |
    | `sh greet.sh --shout team` | `HELLO, TEAM!` |
    | `sh greet.sh team` | `Hello, team!` |

    ## Approach

    The option loop in `greet.sh` learns `--shout`. The finished greeting passes through `tr` just before it is printed, so the name is covered too.

    ## Out of scope

    Colour, larger type, and a short form such as `-s`.
  criteria:
    - criterion: "`sh greet.sh --shout team` prints `HELLO, TEAM!`"
      how: tests/shout.sh checks it, with and without a name.
    - criterion: Without `--shout` the output is unchanged
      how: tests/basics.sh passes untouched.
    - criterion: The README describes the option
      how: It is listed under Options.
  questions:
    - Should letters outside ASCII be capitalised too? This draft leaves that to the system's `tr`.
  flow: [Read the options, Build the greeting, "Capitals, if --shout", Print]
  plan: The option loop is the place for the flag, and the conversion belongs just before the greeting is printed.
  subject: Add --shout to print the greeting in capitals
  done: "`greet.sh --shout` prints the greeting in capital letters. Tests and the README cover it."
  edits:
    - path: greet.sh
      before: "while [ $# -gt 0 ]; do\n\tcase $1 in\n"
      after: "shout=false\nwhile [ $# -gt 0 ]; do\n\tcase $1 in\n\t--shout) shout=true ;;\n"
    - path: greet.sh
      before: "# printf, because"
      after: "if $shout; then\n\tgreeting=$(printf '%s' \"$greeting\" | tr '[:lower:]' '[:upper:]')\nfi\n\n# printf, because"
    - path: tests/shout.sh
      after: |
        expect 'HELLO, WORLD!' sh greet.sh --shout
        expect 'HELLO, TEAM!' sh greet.sh --shout team
    - path: README.md
      before: An unknown option
      after: "`--shout` prints the greeting in capital letters.\n\nAn unknown option"
  review: The option does what the issue asks, the default output is unchanged, and both cases are tested.
  nit:
    at: "tr '[:lower:]'"
    message: GNU `tr` works on bytes, so `café` becomes `CAFé`. That is worth a sentence in the README.

- title: Greet several names at once
  body: |
    `sh greet.sh design support` greets only design and drops support without a
    word. I expected everyone to be greeted.
  summary: Greet every name on the command line in one sentence, instead of only the first.
  draft: |
    ## Problem

    `greet.sh` reads only its first argument, so further names are dropped silently.

    ## Behaviour

    | Command | Output |
    |---|---|
    | `sh greet.sh design` | `Hello, design!` |
    | `sh greet.sh design support` | `Hello, design and support!` |
    | `sh greet.sh design sales support` | `Hello, design, sales and support!` |

    ## Approach

    Join the arguments before the greeting is built: commas between the names, and "and" before the last.

    ## Out of scope

    Sorting the names or removing repeated ones.
  criteria:
    - criterion: Two names are joined with "and"
      how: The first case in tests/names.sh.
    - criterion: Three or more names are separated by commas, with "and" before the last
      how: The second case in tests/names.sh.
    - criterion: One name, or none, is greeted as before
      how: tests/basics.sh passes untouched.
  flow: [Read the names, Join them, Build the greeting, Print]
  plan: Only the first argument is read. I will join the others onto it before the greeting is built.
  subject: Greet every name on the command line
  done: All names are greeted in one sentence, such as "Hello, design, sales and support!". Tests and the README cover it.
  edits:
    - path: greet.sh
      before: "name=${1:-world}\n"
      after: "name=${1:-world}\nwhile [ $# -gt 1 ]; do\n\tshift\n\tif [ $# -gt 1 ]; then name=\"$name, $1\"; else name=\"$name and $1\"; fi\ndone\n"
    - path: tests/names.sh
      after: |
        expect 'Hello, design and support!' sh greet.sh design support
        expect 'Hello, design, sales and support!' sh greet.sh design sales support
    - path: README.md
      before: "# Hello, team!\n"
      after: "# Hello, team!\n    sh greet.sh you me   # Hello, you and me!\n"
  review: Every name is greeted, and the tests cover one, two and three of them. Nothing needs to change.

- title: 日本語であいさつできるようにする
  body: |
    東京オフィスの受付でも使いたいので、日本語のあいさつに切り替えられるようにしてください。
    既定は英語のままで構いません。
  summary: 環境変数 `GREET_LANG=ja` で、あいさつを日本語に切り替えられるようにします。
  draft: |
    ## 目的

    東京オフィスの受付で使えるよう、日本語のあいさつを追加します。既定は英語のままです。

    ## 動作

    | コマンド | 出力 |
    |---|---|
    | `GREET_LANG=ja sh greet.sh 皆さん` | `こんにちは、皆さん！` |
    | `GREET_LANG=ja sh greet.sh` | `こんにちは！` |
    | `sh greet.sh team` | `Hello, team!` |

    ## 方針

    あいさつを組み立てる箇所で `GREET_LANG` を確認します。`LANG` は参照しないため、既存の利用者の出力は変わりません。

    ## 対象外

    エラーメッセージの翻訳と、日本語以外の言語。
  criteria:
    - criterion: "`GREET_LANG=ja` のとき、名前を添えて日本語であいさつする"
      how: tests/japanese.sh の 1 件目で確認しました。
    - criterion: 名前がなければ「こんにちは！」と表示する
      how: tests/japanese.sh の 2 件目で確認しました。
    - criterion: "`GREET_LANG` が未設定なら、出力は変わらない"
      how: tests/basics.sh が変更なしで通ります。
  questions:
    - 名前に「さん」を自動で付けますか。この案では、入力された名前をそのまま使います。
  flow: [名前を読む, GREET_LANG を確認, あいさつを作る, 表示する]
  plan: あいさつを組み立てている箇所は 1 つだけなので、その直後で言語を切り替えます。
  subject: GREET_LANG=ja で日本語のあいさつを表示する
  done: "`GREET_LANG=ja` を指定すると日本語であいさつします。テストと README も更新しました。"
  edits:
    - path: greet.sh
      before: "greeting=\"Hello, $name!\"\n"
      after: "greeting=\"Hello, $name!\"\nif [ \"${GREET_LANG:-en}\" = ja ]; then\n\tgreeting=\"こんにちは${1:+、$name}！\"\nfi\n"
    - path: tests/japanese.sh
      after: |
        expect 'こんにちは、皆さん！' env GREET_LANG=ja sh greet.sh 皆さん
        expect 'こんにちは！' env GREET_LANG=ja sh greet.sh
    - path: README.md
      before: in English.
      after: in English, or in Japanese with `GREET_LANG=ja`.
  review: 要件どおりに動作し、既定の出力も変わっていません。修正が必要な点はありません。
