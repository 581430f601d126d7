#!/bin/bash
# Logging in, and what a restricted user gets from an export or a trace.
source tests/cli/common.sh

CALCVIEW_PASSWORD=x run 1 sql --user NOBODY -c 'SELECT 1 FROM DUMMY'
expect_in err 'user name or password is wrong'
expect_output </dev/null

setup="CREATE TABLE PAY (NAME NVARCHAR(9)); INSERT INTO PAY VALUES ('secret');
    CREATE VIEW HEADS AS SELECT COUNT(*) AS N FROM PAY; CREATE USER ANN PASSWORD Pw1; GRANT SELECT ON HEADS TO ANN"

run 1 export --dialect duckdb -c "$setup; CONNECT ANN PASSWORD Pw1" -c 'SELECT * FROM SYSTEM.PAY'
expect_in err 'lacks the privilege SELECT on "PAY"'
expect_output </dev/null

run 1 export --dialect duckdb -c "$setup; CONNECT ANN PASSWORD Pw1" -c 'SELECT * FROM SYSTEM.HEADS'
expect_in err 'may not trace, explain or export'
expect_output </dev/null

run 1 sql --format csv --trace trace.json -c "$setup; CONNECT ANN PASSWORD Pw1" -c 'SELECT * FROM SYSTEM.HEADS'
expect_in err 'may not trace, explain or export'
expect_output </dev/null

# Users and grants outlive the process.
run 0 sql --db db -c "$setup"
CALCVIEW_PASSWORD=Pw1 run 1 sql --db db --user ANN --format json -c 'SELECT N FROM SYSTEM.HEADS' -c 'SELECT * FROM SYSTEM.PAY'
expect_in out '"rows":\[\[1\]\]'
expect_in err 'lacks the privilege SELECT on "PAY"'

# A grant ends with the deployment that leaves its view out, and others stay.
mkdir p
echo 'VIEW KEPT AS SELECT 1 AS N FROM DUMMY' >p/KEPT.hdbview
echo 'VIEW GONE AS SELECT 2 AS N FROM DUMMY' >p/GONE.hdbview
run 0 deploy p --db db
run 0 sql --db db -c 'GRANT SELECT ON KEPT TO ANN; GRANT SELECT ON GONE TO ANN'
rm p/GONE.hdbview
run 0 deploy p --db db
run 0 sql --db db -c 'CREATE VIEW GONE AS SELECT * FROM PAY'
CALCVIEW_PASSWORD=Pw1 run 1 sql --db db --user ANN --format json -c 'SELECT N FROM SYSTEM.KEPT' -c 'SELECT * FROM SYSTEM.GONE'
expect_in out '"rows":\[\[1\]\]'
expect_in err 'lacks the privilege SELECT on "GONE"'

finish
