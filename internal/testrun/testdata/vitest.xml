<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="3" failures="1" errors="0" time="0.19">
    <testsuite name="v.spec.mjs" timestamp="2026-12-26T10:05:25.277Z" hostname="dev" tests="3" failures="1" errors="0" skipped="1" time="0.006807221">
        <testcase classname="v.spec.mjs" name="cart &gt; adds" time="0.000515647">
        </testcase>
        <testcase classname="v.spec.mjs" name="cart &gt; totals" time="0.005523809">
            <failure message="expected 3 to be 4 // Object.is equality" type="AssertionError">
AssertionError: expected 3 to be 4 // Object.is equality

- Expected
+ Received

- 4
+ 3

 ❯ v.spec.mjs:1:109
            </failure>
        </testcase>
        <testcase classname="v.spec.mjs" name="cart &gt; later" time="0">
            <skipped/>
        </testcase>
    </testsuite>
</testsuites>
