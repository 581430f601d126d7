#!/bin/bash
# A mistyped path neither passes for a success nor harms a database.
source tests/cli/common.sh

mkdir empty p
echo 'VIEW V AS SELECT 1 AS N FROM DUMMY' >p/V.hdbview
run 1 check empty
expect_in err 'defines nothing to check'

run 2 check p --db typo
expect_in err 'there is no database "typo"'
run 2 lineage p V --db typo
expect_in err 'there is no database "typo"'

run 0 sql --project p --db db -c 'CREATE TABLE T AS (SELECT 7 AS N FROM DUMMY)'
expect_in err 'the --db folder is new'

echo x >bad.csv
run 1 sql --db db --trace db/savepoint -c 'SELECT N FROM T'
expect_in err 'cannot be overwritten'
run 1 sql --db db -c "EXPORT INTO 'db/savepoint' FROM T WITH REPLACE"
expect_in err 'cannot be overwritten'
run 1 sql --db db -c "IMPORT FROM CSV FILE 'bad.csv' INTO T WITH ERROR LOG 'db/savepoint'"
expect_in err 'cannot be overwritten'
run 0 sql --db db --format json -c 'SELECT N FROM T'
expect_in out '\[\[7\]\]'

finish
