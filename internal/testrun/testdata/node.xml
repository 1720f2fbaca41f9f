<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="cart" time="0.003492" disabled="0" errors="0" tests="3" failures="1" skipped="0" hostname="dev">
		<testcase name="adds" time="0.000763" classname="test"/>
		<testcase name="totals # 1" time="0.001084" classname="test" failure="3 == 4">
			<failure type="testCodeFailure" message="3 == 4">
Error [ERR_TEST_FAILURE]: 3 == 4
    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 3 == 4
      at TestContext.&lt;anonymous> (/home/dev/shop/a.test.js:2:68)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 3,
    expected: 4,
    operator: '=='
  }
}
			</failure>
		</testcase>
		<testsuite name="empty" time="0.000335" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="dev">
			<testcase name="adds" time="0.000196" classname="test"/>
		</testsuite>
	</testsuite>
	<testcase name="later" time="0.000099" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<testcase name="some day" time="0.000106" classname="test" failure="no">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="no">
[Error [ERR_TEST_FAILURE]: no] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: no
      at TestContext.&lt;anonymous> (/home/dev/shop/a.test.js:3:73)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
}
		</failure>
	</testcase>
	<testcase name="/home/dev/shop/b.test.js" time="0.059314" classname="test" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<!-- tests 6 -->
	<!-- suites 2 -->
	<!-- pass 2 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 152.001764 -->
</testsuites>
