// Command factory turns labelled GitHub issues into pull requests.
package main

import (
	"os"

	"github.com/atelier-works/factory/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
