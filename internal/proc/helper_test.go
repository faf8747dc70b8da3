package proc_test

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/jlci/jlci/internal/proc"
)

// The test binary is also every process of a tree. It then has the arguments: helper, a role, and the test's address.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "helper" {
		runHelper(os.Args[2], os.Args[3])
		return
	}
	m.Run()
}

func helper(role, argument string) *exec.Cmd {
	self, err := os.Executable()
	must(err)
	return exec.Command(self, "helper", role, argument)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// runHelper starts the children of role, and then waits until it is killed or the test closes its connection.
func runHelper(role, argument string) {
	switch role {
	case "exit":
		code, err := strconv.ParseInt(argument, 0, 64)
		must(err)
		os.Exit(int(code))
	case "owner":
		tree, err := proc.Start(helper("root", argument))
		must(err)
		defer tree.Kill()
	case "root":
		must(helper("parent that exits", argument).Run())
		child := helper("child", argument)
		child.Stdout = os.Stdout
		must(child.Start())
		bare := helper("child without variables", argument)
		bare.Env = []string{}
		must(bare.Start())
	case "parent that exits":
		must(helper("orphan", argument).Start())
		return
	case "child":
		must(helper("grandchild", argument).Start())
		if reachesDetached {
			must(startDetached(helper("detached", argument)))
		}
	}
	conn, err := net.Dial("tcp", argument)
	must(err)
	_, err = fmt.Fprintf(conn, "%d %s\n", os.Getpid(), role)
	must(err)
	_, _ = io.Copy(conn, conn)
}
