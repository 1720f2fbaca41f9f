<testsuite name="Mocha Tests" tests="2" failures="0" errors="1" skipped="0" timestamp="Sat, 26 Dec 2026 10:05:26 GMT" time="0.002">
<testcase classname="cart" name="adds" file="/home/dev/shop/m.js" time="0"/>
<testcase classname="cart" name="totals" file="/home/dev/shop/m.js" time="0"><failure>got 3
Error: got 3
    at Context.&#x3C;anonymous&#x3E; (m.js:1:63)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
</testsuite>
