#!/usr/bin/env bash
# The warnings of calcview check, and --data.
GROCER=$PWD/tests/projects/grocer
SAMPLES=$PWD/samples
# shellcheck source=tests/cli/common.sh
. tests/cli/common.sh

expect_no() {
    checks=$((checks + 1))
    ! grep -E -- "$1" out || fail "there is /$1/"
}

mkdir p
echo 'COLUMN TABLE SALES (ID INTEGER, ZONE NVARCHAR(9), SHOP INTEGER, NET INTEGER)' >p/SALES.hdbtable
echo 'COLUMN TABLE SHOPS (SHOP INTEGER, TOWN NVARCHAR(9))' >p/SHOPS.hdbtable
cat >bind.json <<'END'
{"tables": [{"name": "SALES", "csv": "sales.csv"}, {"name": "SHOPS", "csv": "shops.csv"}]}
END
# 1,200 sales, of which 90% are in the north, and a quarter in each of the shops 0 to 3.
awk 'BEGIN { print "ID,ZONE,SHOP,NET"; for (i = 0; i < 1200; i++) print i "," (i % 10 ? "north" : "south") "," i % 4 ",1" }' >sales.csv
printf 'SHOP,TOWN\n0,a\n1,b\n1,c\n2,d\n' >shops.csv

COLUMNS_XML="<viewAttribute id='ZONE'/><viewAttribute id='SHOP'/>"
# node KIND ID INPUT ATTRIBUTES MORE_COLUMNS MORE
node() {
    echo "<calculationView xsi:type='$1View' id='$2' $4><viewAttributes>$COLUMNS_XML$5</viewAttributes><input node='$3'/>$6</calculationView>"
}
# view SOURCES NODES TOP [BEFORE]
view() {
    echo "<scenario id='V'>$4<dataSources>$1</dataSources><calculationViews>
$2</calculationViews>
<logicalModel id='$3'><attributes><attribute id='SHOP'/></attributes><baseMeasures><measure id='NET'/></baseMeasures></logicalModel></scenario>" >p/V.hdbcalculationview
}
table() {
    echo "<DataSource id='$1'><resourceUri>$1</resourceUri></DataSource>"
}
NET="<viewAttribute id='NET'/>"

# Joins
join() {
    view "$(table SALES)$(table SHOPS)" \
        "$(node Projection P SALES "filterExpressionLanguage='SQL'" "$NET" "<filter>$2</filter>")
$(node Join J P "$1" "$NET" "<input node='SHOPS'/><joinAttribute name='SHOP'/>")" J "$3"
}
join "joinType='referential' cardinality='CN_1'" '1 = 1'
run 0 check p --bind bind.json
run 1 check p --bind bind.json --data
expect_output <<'END'
p/V.hdbcalculationview:3: error: join "J" is referential, but 300 rows of "P" have no partner in "SHOPS"
  detail: SHOP = 3 (300 rows)
  hint: They count until a query asks for a column of "SHOPS". Correct the rows, or make it an inner or outer join.
p/V.hdbcalculationview:3: error: join "J" promises at most one partner in "SHOPS", but 1 key of "P" has more
  detail: SHOP = 1 (2 partners)
  hint: Their rows are multiplied whenever the join runs. Correct the rows, the join's keys or its cardinality.
1 view: 0 ok, 0 incomplete, 0 unsupported, 1 with errors
Declarations: 0 hold, 2 broken, 0 not tested
END
join "joinType='leftOuter' cardinality='C1_N'" '1 = 1'
run 1 check p --bind bind.json --data --format json
expect_in out 'SHOP = 0 \(300 partners\); SHOP = 1 \(300 partners\); SHOP = 2 '
expect_in out '"declarations":\{"hold":0,"broken":1,"untested":0\}'

# Only the rows that reach the join count, and a test on no rows is none.
# shellcheck disable=SC2016
join "joinType='referential' cardinality='CN_1'" '"SHOP" = $$ONE$$' \
    "<localVariables><variable id='ONE' parameter='true'><variableProperties mandatory='true'/></variable></localVariables>"
run 0 check p --bind bind.json --data
expect_in out 'hint: Give a parameter its value with --parameter'
expect_in out '0 hold, 0 broken, 2 not tested'
run 0 check p --bind bind.json --data --parameter ONE=2
expect_in out '2 hold, 0 broken, 0 not tested'
run 1 check p --bind bind.json --data --parameter ONE=3
expect_in out '1 hold, 1 broken'
run 0 check p --bind bind.json --data --parameter ONE=9
expect_in out 'no row comes from "P"'

# The tables of a database.
run 0 sql --db db -c "CREATE TABLE SALES (ZONE INTEGER, SHOP INTEGER, NET INTEGER); INSERT INTO SALES VALUES (1, 5, 1);
    CREATE TABLE SHOPS (SHOP INTEGER); INSERT INTO SHOPS VALUES (6)"
run 1 check p --db db --data --parameter ONE=5
expect_in out 'SHOP = 5 \(1 row\)'

# Filters: sums of finer groups add up to the same, and maxima do not.
filtered() {
    view "$(table SALES)" "$(node Aggregation A SALES '' "<viewAttribute id='NET' aggregationType='$1'/>")
$(node Projection P A "filterExpressionLanguage='SQL'" "$NET" "<filter>\"ZONE\" &gt; 'a'</filter>")" P
}
filtered max
run 0 check p
expect_in out ':3: warning: the filter of node "P" makes node "A" group by "ZONE", which can change "NET"'
sed -i "s/id='ZONE'/& transparentFilter='true'/" p/V.hdbcalculationview
run 0 check p
expect_no '"ZONE"'
filtered sum
run 0 check p
expect_no warning

# The work on filters is bounded: here are 200 nodes and 1,300 attributes.
view "$(table SALES)" "$(node Projection P0 SALES '' "$NET")$(for level in {1..100}; do
    node Aggregation "A$level" "P$((level - 1))" '' "<viewAttribute id='NET' aggregationType='max'/>"
    node Projection "P$level" "A$level" "filterExpressionLanguage='SQL'" "$NET" "<filter>\"ZONE\" &gt; 'a'</filter>"
done)" P100
sed -i "s|<attributes>|&$(printf "<attribute id='C%s'><keyMapping columnName='SHOP'/></attribute>" {1..1300})|" p/V.hdbcalculationview
run 0 check p
expect_in out 'note: the stack is too large to examine the effect of each filter'

# A filter on a converted amount adds no key, though its rates are looked up by currency and date.
cp -r "$GROCER/../exchange" exchange
echo "<scenario id='ABOVE'><dataSources>$(table TAKINGS)</dataSources><logicalModel id='TAKINGS'>
<attributes><attribute id='KEPT_IN'/></attributes><baseMeasures><measure id='NET'/></baseMeasures></logicalModel></scenario>" \
    >exchange/ABOVE.hdbcalculationview
run 0 check exchange
expect_no 'can change'

# Loose ends
# shellcheck disable=SC2016
view "$(table SALES)" "$(node Projection P SALES '' "$NET" '<filter>"ZONE" != '"'"'$$LOST$$'"'</filter>")
$(node Projection IDLE SALES)" P
run 0 check p
expect_in out ':2: warning: ..LOST.. is always empty'
expect_in out ':3: warning: node "IDLE" is unused'

cat >p/V.hdbcalculationview <<'END'
<scenario id='V'><dataSources><DataSource id='SALES'><resourceUri>SALES</resourceUri></DataSource></dataSources>
<logicalModel id='SALES'><attributes><attribute id='ZONE'><maskingExpression>'*'</maskingExpression></attribute></attributes>
<calculatedAttributes><calculatedAttribute id='LOUD'><keyCalculation datatype='NVARCHAR' length='9' expressionLanguage='SQL'>
<formula>UPPER(zone)</formula></keyCalculation></calculatedAttribute><calculatedAttribute id='LABEL'>
<keyCalculation datatype='NVARCHAR' length='9' expressionLanguage='SQL'><formula>'"ZONE"'</formula>
</keyCalculation></calculatedAttribute></calculatedAttributes></logicalModel></scenario>
END
run 0 check p
expect_in out ':3: warning: column "LOUD" has no mask.* masked "ZONE"'
expect_no out 'column "LABEL"'

# Blocks
split_by() {
    echo "<DataSource id='SALES' partitionedExecution='true'><resourceUri>SALES</resourceUri><partitionAttributeName>$1</partitionAttributeName></DataSource>"
}
# block COLUMN FUNCTION [FILTER]
block() {
    view "$(split_by "$1")" \
        "$(node Aggregation A SALES '' "<viewAttribute id='NET' aggregationType='$2'/>")
$(node Projection P A "filterExpressionLanguage='SQL'" "$NET" "<filter>${3:-1 = 1}</filter>")
$(node Union END P "partitionedExecution='true'" "$NET")" END \
        "<localVariables><variable id='ON' parameter='true'><variableProperties datatype='INTEGER' defaultValue='0'/></variable></localVariables>"
}
# advises PATTERN [SED_SCRIPT]
advises() {
    sed -i "${2:-}" p/V.hdbcalculationview
    run 0 check p
    expect_in out "the block that ends at \"END\" $1"
}
# A parameter's default must not hide what its other values do.
# shellcheck disable=SC2016
ON='$$ON$$'
block ZONE sum "$ON = 0 OR \"NET\" &gt; 25"
advises 'can change the result: .* node "P" filters the partial results'
block ZONE sum "$ON = 0 OR partitionid() = 1"
advises 'can change the result: node "P" uses partitionid'
block ZONE sum "\"SHOP\" = $ON"
advises 'cannot change the result$'
advises 'can change the result: node "P" uses partitionid' "/id='P'/s|<viewAttribute id='SHOP'/>\(.*</viewAttributes>\)|\1<calculatedViewAttributes>\\
<calculatedViewAttribute id='SHOP' datatype='INTEGER'><formula>if($ON = 1, partitionid(), 0)</formula></calculatedViewAttribute></calculatedViewAttributes>|"
# From no rows, the count is NULL with the block and 0 without.
block ZONE count
advises 'cannot change the result, unless no row reaches node "A"$'
# A constant is added up for each partition, but only a second measure brings its input in.
block ZONE sum
advises 'can change the result: .* counts or adds the extra rows' "s|<attribute id='SHOP'/>||; s|</baseMeasures>|<measure id='SHOP'/>&|
    s|<input node='P'/>|<input node='P'><mapping xsi:type='ConstantAttributeMapping' target='SHOP' value='1'/><mapping target='NET' source='NET'/></input>|
    /id='END' p/s|id='SHOP'|& datatype='INTEGER'|"
block ZONE sum
advises 'cannot change the result$'
run 0 check p --bind bind.json --data
expect_in out 'the partitions are skewed: table "SALES" has 2 partitions by "ZONE", with 90% of its 1200 rows'
expect_in out 'Column "SHOP" gives 4 partitions, with 25% of the rows in the largest. With it the block cannot change'
block ID sum
run 0 check p --bind bind.json --data
expect_in out 'too many partitions: table "SALES" has 1200 partitions'
block ZONE max
run 0 check p --bind bind.json --data
expect_in out ':2: warning: the block that ends at "END" can change the result: node "A" aggregates each partition apart'
expect_in out 'SELECT "NET" FROM "V". Only with the block it gives 1 row \(NET = 2\). Only without .* \(NET = 1\)'

# Declarations are tested on the rows that a block gives: one for each shop here, and without it one in all.
for order in 'R END J' 'R J END'; do
    read -r below middle top <<<"$order"
    ranked=$(node Projection P SALES '' "$NET")$(node Rank R P '' "$NET" "<rankingFilter type='ROW_NUMBER'>
        <order byViewAttributeName='SHOP' direction='ASC'/><rankThreshold><value>1</value></rankThreshold></rankingFilter>")
    for id in "$middle" "$top"; do
        case $id in
        END) ranked+=$(node Union END "$below" "partitionedExecution='true'" "$NET") ;;
        J) ranked+=$(node Join J "$below" "joinType='referential' cardinality='CN_1'" "$NET" "<input node='SHOPS'/><joinAttribute name='SHOP'/>") ;;
        esac
        below=$id
    done
    view "$(split_by SHOP)$(table SHOPS)" "$ranked" "$top"
    run 1 check p --bind bind.json --data
    expect_in out 'detail: SHOP = 3 \(1 row\)'
    expect_in out 'detail: SHOP = 1 \(2 partners\)'
done

run 0 check "$SAMPLES/sales" --data
expect_in out 'the block that ends at "AllCountries" cannot change the result$'
expect_no warning

run 1 check "$GROCER" --data
expect_in out 'PASSED_DOWN.*: warning: parameter "ZONES" of view "OF_GOODS" is not mapped'
expect_in out 'input "ARCHIVE" of union "ALL" has 1 row whose "ID" the pruning table "HOLDINGS" rules out'
expect_in out 'SELECT "PART" FROM "THREE_INPUTS". Only with the block it gives 5 rows \(such as PART = 1\)'

# A SQL view is compiled, though nothing reads it.
rm p/V.*
echo 'VIEW WRONG AS SELECT TOWM FROM SHOPS' >p/WRONG.hdbview
run 1 check p
expect_in out 'WRONG.hdbview:1: error: .*"TOWM"'
run 1 deploy p --db deployed
expect_in err '"TOWM"'

finish
