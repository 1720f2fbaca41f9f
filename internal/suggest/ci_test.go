package suggest

import (
	"fmt"
	"testing"
)

const ciScripts = `{"scripts": {"test": "jest", "test:ci": "jest --ci", "test:db": "docker run db", "test:e2e": "x", "lint:css": "x", "lint:js": "x"},
	"devDependencies": {"typescript": "5"}}`

func withWorkflow(text string) Files {
	return Files{"package.json": ciScripts, "package-lock.json": "", "scripts/test": "", workflowDir + "ci.yml": text}
}

func withJob(keys string) Files {
	return withWorkflow("on: [pull_request]\njobs:\n  a: {" + keys + "}\n")
}

func withStep(keys string) Files { return withJob("steps: [{" + keys + "}]") }

func TestChecksAreTakenFromCI(t *testing.T) {
	t.Parallel()
	try(t, map[string]example{
		"a step":         {withStep("run: npm run test:ci"), nodeTools, "", "npm ci; npm run test:ci", ""},
		"its variables":  {withStep(`run: npm test, env: {TZ: UTC, NOTE: "it's"}`), nodeTools, "", `npm ci; NOTE='it'\''s' TZ=UTC npm test`, ""},
		"an own script":  {withStep("run: ./scripts/test --all"), nodeTools, "", "npm ci; ./scripts/test --all", ""},
		"the tests once": {withStep("run: npm run test:ci && npm test"), nodeTools, "", "npm ci; npm run test:ci", "`npm run test:ci` runs the tests already"},
		"several lines": {
			withStep(`run: "npm ci\necho test\nnpx tsc \\\n  --noEmit\nnpm run lint:js\nnpm run lint:css"`), nodeTools, "",
			"npm ci; npm run lint:js; npm run lint:css; npx tsc --noEmit; npm run test", "",
		},
	})
	got := For(withStep("run: npm run lint:js"), hostWith(nodeTools))
	if want := "[{npm run lint:js .github/workflows/ci.yml} {npm run test package.json}]"; fmt.Sprint(got.Checks) != want {
		t.Errorf("the sources are %v, want %s", got.Checks, want)
	}
}

func TestAStepThatWouldNotWorkIsLeftOut(t *testing.T) {
	t.Parallel()
	const run, steps = "run: npm run test:ci", "steps: [{run: npm run test:ci}]"
	examples := map[string]example{}
	for i, c := range []struct {
		files Files
		says  string
	}{
		{withStep(`run: "npm run test:ci -- ${{ matrix.shard }}"`), "needs an expression"},
		{withStep(run + `, if: "matrix.os == 'x'"`), "needs an expression"},
		{withStep(run + `, env: {A: "${{ matrix.a }}"}`), "needs an expression"},
		{withJob(steps + `, env: {A: "${{ secrets.A }}"}`), "needs a secret"},
		{withJob(`steps: [{uses: a/b, env: &keys {A: "${{ secrets.A }}"}}, {` + run + `, env: *keys}]`), "needs a secret"},
		{withJob(steps + `, env: &loop {A: "${{ secrets.A }}", B: *loop}`), "needs a secret"},
		{withStep("run: sudo npm run test:ci"), "needs root"},
		{withStep("run: docker build . && npm run test:ci"), "needs Docker"},
		{withStep("run: npm run test:db"), "its script needs Docker"},
		{withJob(steps + ", services: {db: {image: postgres}}"), "needs a service"},
		{withStep("run: npm run test:ci && npm publish"), "deploy or publish"},
		{withStep("run: ./scripts/deploy.sh"), "deploy or publish"},
		{withJob(steps + ", environment: production"), "deployment"},
		{withStep(run + ", continue-on-error: true"), "may fail"},
		{withStep(run + ", working-directory: web"), "subdirectory"},
		{withStep("run: cd web && npm run test:ci"), "parts of the shell"},
		{withStep("run: npm run test:ci | tee log"), "parts of the shell"},
		{withStep("run: npm run test:e2e"), "more than the sandbox has"},
		{withStep("run: npm run test:gone"), "package.json has no script `test:gone`"},
		{withStep("run: npx vitest"), "setup does not install `vitest`"},
		{withStep("run: pnpm run test:ci"), "this host has no `pnpm`"},
		{withStep("run: make test"), "no Makefile has the target `test`"},
		{withStep("run: bash ci/test.sh"), "the repository has no `ci/test.sh`"},
		{withStep("run: go test ./..."), "no setup for Go"},
		{withStep(`run: "npm run test:ci '\e[2J'"`), "unusual characters"},
		{withWorkflow("on: [push\n"), "cannot be read"},
		{withJob(steps + ", runs-on: windows-latest"), ""},
		{withWorkflow("on: {push: {tags: [v*]}}\njobs: {a: {" + steps + "}}"), ""},
		{withWorkflow("on: schedule\njobs: {a: {" + steps + "}}"), ""},
	} {
		examples[fmt.Sprint(i, " ", c.says)] = example{c.files, nodeTools + goTools + "make docker sudo", "", "npm ci; npm run test", c.says}
	}
	try(t, examples)
}
