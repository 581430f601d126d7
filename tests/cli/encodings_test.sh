#!/bin/bash
# A view and what it generates are the same in any encoding, and with either kind of quotes.
source tests/cli/common.sh

mkdir p
for encoding in UTF-8 UTF-16 windows-1252; do
    iconv -f UTF-8 -t $encoding >p/V.hdbcalculationview <<END
<?xml version='1.0' encoding='$encoding'?>
<scenario id='V' dataCategory='DIMENSION' applyPrivilegeType='NONE' hierarchiesSQLEnabled='true'>
<dataSources><DataSource id='D'><columnObject schemaName='SYS' columnObjectName='DUMMY'/></DataSource></dataSources>
<inlineHierarchy xsi:type='Dimension:LeveledHierarchy' id='H'><levels><level levelAttribute='C'/></levels></inlineHierarchy>
<logicalModel id='D'><calculatedAttributes><calculatedAttribute id='C'>
<keyCalculation datatype='NVARCHAR' length='9' expressionLanguage='SQL'><formula>'Genève'</formula></keyCalculation>
</calculatedAttribute></calculatedAttributes></logicalModel></scenario>
END
    run 0 sql --project p -c 'SELECT * FROM "V/sqlh/H"'
    expect_in out 'Genève'
done

finish
