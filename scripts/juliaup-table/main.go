// Command juliaup-table writes the table of Julia versions that jlci falls back on when juliaup's
// server is out of reach. Run it from the repository's root.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/textfile"
)

func main() {
	log.SetFlags(0)
	folder := flag.String("version-db", "", "read versiondb-<triplet>.json from this `folder`, not from juliaup's server")
	date := flag.String("date", time.Now().UTC().Format(time.DateOnly), "the `day` on which the databases were current")
	output := flag.String("output", "internal/julia/juliaup/builtin.json", "the `file` to write")
	flag.Parse()
	if err := generate(*folder, *date, *output); err != nil {
		log.Fatal("juliaup-table: ", err)
	}
}

func generate(folder, date, output string) error {
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return fmt.Errorf("-date %q: expected YYYY-MM-DD", date)
	}
	catalog, err := read(folder)
	if err != nil {
		return err
	}
	table, err := catalog.Table(date)
	if err != nil {
		return err
	}
	return textfile.WriteBytes(output, table)
}

func read(folder string) (*juliaup.Catalog, error) {
	if folder != "" {
		return juliaup.ReadFolder(folder)
	}
	server, err := juliaup.NewServer(os.Getenv("JULIAUP_SERVER"))
	if err != nil {
		return nil, err
	}
	return server.Fetch(context.Background())
}
