/* The scenario reader: spellings that mean the same, and where refusals land. */
#include "views/scenario/scenario.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* The parts of a view that a case varies. Node N, on line 4, reads table T and feeds the output. */
typedef struct parts {
    const char *root, *before, *source, *type, *node, *inside, *nodes, *output;
} parts;

static const char *or_else(const char *text, const char *if_absent) {
    return text ? text : if_absent;
}

static const cv_view *read_view(cv_arena *arena, parts p) {
    const char *text = cv_sprintf(
        arena,
        "<Calculation:scenario id='V' %s>%s\n"
        "<dataSources><DataSource id='T' %s><resourceUri>ns::T</resourceUri></DataSource>\n"
        "</dataSources><calculationViews>\n"
        "<calculationView xsi:type='Calculation:%sView' id='N' %s>%s</calculationView>\n"
        "%s</calculationViews>\n"
        "<logicalModel id='#N'>%s</logicalModel></Calculation:scenario>",
        or_else(p.root, ""), or_else(p.before, ""), or_else(p.source, ""),
        or_else(p.type, "Projection"), or_else(p.node, ""), or_else(p.inside, "<input node='#T'/>"),
        or_else(p.nodes, ""), or_else(p.output, ""));
    cv_xml *root;
    cv_error err;
    if (cv_xml_parse(arena, "V.xml", (cv_text){text, strlen(text)}, false, &root, &err) != CV_OK)
        fail_msg("%s", err.message);
    cv_view *view = CV_NEW(arena, cv_view);
    view->name = "V";
    cv_scenario_read(arena, root, view);
    return view;
}

static const char *add_refusal(cv_arena *arena, const char *list, const cv_refusal *refusal) {
    return refusal ? cv_sprintf(arena, "%s%u: %s;", list, refusal->span.line, refusal->message)
                   : list;
}

static const char *all_refusals(cv_arena *arena, const cv_view *view) {
    const char *list = add_refusal(arena, "", view->refusal);
    CV_EACH (source, view->sources)
        list = add_refusal(arena, list, source->refusal);
    CV_EACH (node, view->nodes) {
        list = add_refusal(arena, list, node->refusal);
        CV_EACH (column, node->columns)
            list = add_refusal(arena, list, column->refusal);
    }
    return list;
}

#define COLUMN(xml)                                                                                \
    "<input node='T'/><viewAttributes><viewAttribute id='A' " xml "</viewAttributes>"
#define UNSUPPORTED ", which is not supported;"

static void refusals_land_on_the_smallest_holder(void **state) {
    static const struct {
        parts view;
        const char *refusals;
    } cases[] = {
        {{.root = "schemaVersion='3.0' dimensionType='' enforceSqlExecution='true'",
          .before = "<descriptions a='b'/><layout><shape/></layout>",
          .source = "temporalSource='false'",
          .output = "<privateDataFoundation><joins/></privateDataFoundation>"},
         ""},
        {{.root = "novelty='1'"}, "1: view \"V\" uses novelty=\"1\"" UNSUPPORTED},
        {{.root = "outputViewType='Cube'"},
         "1: view \"V\" uses outputViewType=\"Cube\"" UNSUPPORTED},
        {{.before = "<executionHints name='x' value='1'/>"},
         "1: view \"V\" uses the execution hint \"x\"" UNSUPPORTED},
        {{.source = "temporalSource='true' systemTime1='now()'"},
         "2: data source \"T\" uses time travel (systemTime1=\"now()\")" UNSUPPORTED},
        {{.type = "Anonymize"},
         "4: node \"N\" uses anonymization (xsi:type=\"AnonymizeView\")" UNSUPPORTED},
        {{.inside = COLUMN("keepFlag='maybe'/>")},
         "4: column \"A\" uses keepFlag=\"maybe\"" UNSUPPORTED},
        {{.inside = COLUMN("><novelty/></viewAttribute>")},
         "4: column \"A\" uses <novelty>" UNSUPPORTED},
        {{.inside = COLUMN("><filter operator='XX' value='1'/></viewAttribute>")},
         "4: node \"N\" uses operator=\"XX\"" UNSUPPORTED},
        {{.inside = "<input node='T'/><filter>a</filter><filter>b</filter>"},
         "4: node \"N\" uses <filter>" UNSUPPORTED},
        {{.inside = "<input node='T'/><filter>a</filter><filter>a</filter>"}, ""},
        {{.inside = COLUMN("/><viewAttribute id='A'/>")},
         "4: node \"N\" has two columns named \"A\";"},
        {{.inside = "<input node='U'/>"},
         "4: node \"N\" names the input \"U\", which does not exist;"},
        {{.type = "Join"}, "4: node \"N\" has 1 input, but each join takes 2;"},
        {{.inside = "<input node='M'/>",
          .nodes =
              "<calculationView xsi:type='UnionView' id='M'><input node='N'/></calculationView>"},
         "5: node \"M\" is part of a cycle: its input \"N\" depends on it;"},
        {{.output = "<restrictedMeasures><measure id='R' baseMeasure='B'/></restrictedMeasures>"},
         "6: column \"R\" names the base measure \"B\", which does not exist;"},
    };
    for (size_t i = 0; i < CV_COUNT_OF(cases); i++)
        assert_string_equal(all_refusals(*state, read_view(*state, cases[i].view)),
                            cases[i].refusals);
}

static void output_columns_follow_their_order(void **state) {
    const cv_view *view = read_view(
        *state, (parts){.root = "rowCounterName='row.count'",
                        .output = "<attributes><attribute id='A' order='3'>"
                                  "<keyMapping columnName='X'/></attribute></attributes>"
                                  "<baseMeasures><measure id='M' order='1' aggregationType='sum' "
                                  "engineAggregation='count'/></baseMeasures>"
                                  "<restrictedMeasures><measure id='R' order='2' baseMeasure='#M' "
                                  "aggregationType='sum'/></restrictedMeasures>"});
    static const char *const names[] = {"M", "R", "A", "row.count"};
    const cv_view_node *output = view->output;
    assert_int_equal(output->columns.count, CV_COUNT_OF(names));
    for (size_t i = 0; i < CV_COUNT_OF(names); i++)
        assert_int_equal(cv_view_node_column(output, names[i])->index, i);
    assert_int_equal(output->kind, CV_NODE_AGGREGATION);
    assert_int_equal(cv_view_node_column(output, "R")->aggregate, CV_AGGREGATE_COUNT);
    assert_true(cv_view_node_column(output, "M")->sum_is_count);
    assert_false(cv_view_node_column(output, "A")->measure);
    assert_string_equal(cv_view_input_mapping(output->inputs.items, "A")->source, "X");
}

static void join_keys_name_the_inputs_columns(void **state) {
    const cv_view *view =
        read_view(*state, (parts){.type = "Join",
                                  .node = "joinType='referential' cardinality='CN_1'",
                                  .inside = "<input node='T'/><input node='T'>"
                                            "<mapping target='K' source='ID'/></input>"
                                            "<joinAttribute name='K'/>"});
    const cv_view_join *join = &view->nodes.items[0].join;
    assert_string_equal(join->keys.items[0].left, "K");
    assert_string_equal(join->keys.items[0].right, "ID");
    assert_int_equal(join->to_one, CV_VIEW_RIGHT);
    assert_int_equal(join->integrity, CV_VIEW_LEFT);
}

static void both_rank_spellings_are_read(void **state) {
    static const char *const spellings[] = {
        "<input node='T'/><rankingFilter type='RANK'><partitionViewAttributeName id='P'/>"
        "<rankThreshold><localVariable>#TOP</localVariable></rankThreshold></rankingFilter>",
        "<input node='T'/><windowFunction olympicRanking='true'>"
        "<partitionViewAttributeName>P</partitionViewAttributeName>"
        "<rankThreshold><value>$$TOP$$</value></rankThreshold></windowFunction>"};
    for (size_t i = 0; i < CV_COUNT_OF(spellings); i++) {
        const cv_view_node *node =
            read_view(*state, (parts){.type = "Rank", .inside = spellings[i]})->nodes.items;
        assert_null(node->refusal);
        assert_int_equal(node->rank.kind, CV_VIEW_RANK);
        assert_string_equal(node->rank.threshold.text, "$$TOP$$");
        assert_string_equal(node->partition_by.items[0].name, "P");
    }
}

static void star_joins_resolve_aliases_and_mappings(void **state) {
    const cv_view *view = read_view(
        *state,
        (parts){.before = "<localVariables><variable id='Day' parameter='true'>"
                          "<variableProperties defaultValue='7'><defaultRange/>"
                          "</variableProperties></variable></localVariables>"
                          "<variableMappings><mapping forStarJoin='true'>"
                          "<targetVariable name='FROM' resourceUri='a.b::D'/>"
                          "<localVariable>#Day</localVariable></mapping></variableMappings>",
                .output = "<attributes><attribute id='K$local'/></attributes>"
                          "<calculatedMeasures><measure id='C' calculatedMeasureType='counter'>"
                          "<exceptionAggregation><attribute attributeName='NAME' "
                          "dimensionUri='a.b::D'/></exceptionAggregation></measure>"
                          "</calculatedMeasures><sharedDimensions>"
                          "<logicalJoin associatedObjectUri='/a.b/calculationviews/D'>"
                          "<attributes><attributeRef>#K$local</attributeRef></attributes>"
                          "<associatedAttributeNames><attributeName>ID</attributeName>"
                          "</associatedAttributeNames><associatedAttributeFeatures>"
                          "<attributeReference attributeName='NAME' alias='D_NAME'/>"
                          "</associatedAttributeFeatures></logicalJoin></sharedDimensions>"});
    const cv_view_dimension *dimension = view->dimensions.items;
    assert_string_equal(all_refusals(*state, view), "");
    assert_null(dimension->refusal);
    assert_int_equal(dimension->join.kind, CV_VIEW_JOIN_REFERENTIAL);
    assert_true(cv_view_node_column(view->output, dimension->join.keys.items[0].left)->hidden);
    assert_string_equal(cv_view_node_column(view->output, "C")->counted.items[0].name, "D_NAME");
    assert_string_equal(dimension->parameters.items[0].parameter, "Day");
    assert_string_equal(cv_view_parameter_find(view, "dAY")->defaults.items[0].value, "7");
}

static void bad_xml_has_a_line(void **state) {
    static const struct {
        const char *text;
        cv_status code;
        uint32_t line;
    } cases[] = {
        {"<a>\n<b>\n</a>", CV_E_SYNTAX, 3},
        {"<a>\n&undefined;</a>", CV_E_SYNTAX, 2},
        {"", CV_E_SYNTAX, 1},
        {"\n<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>", CV_E_UNSUPPORTED, 2},
    };
    for (size_t i = 0; i < CV_COUNT_OF(cases); i++) {
        cv_text text = {cases[i].text, strlen(cases[i].text)};
        cv_xml *root;
        cv_error err;
        assert_int_equal(cv_xml_parse(*state, "V.xml", text, false, &root, &err), cases[i].code);
        assert_int_equal(err.line, cases[i].line);
    }
}

static void a_byte_outside_the_declared_encoding_is_named(void **state) {
    static const char *const encodings[] = {"UTF-8", "windows-1253", "US-ASCII", "Shift_JIS"};
    for (size_t i = 0; i < CV_COUNT_OF(encodings); i++) {
        const char *start = cv_sprintf(*state, "<?xml version='1.0' encoding='%s'?>", encodings[i]);
        const char *undecodable = cv_sprintf(*state, "%s\n<a>\n\xFF\x7f</a>", start),
                   *unclosed = cv_sprintf(*state, "%s\n<a>", start);
        cv_xml *root;
        cv_error err;
        assert_int_equal(cv_xml_parse(*state, "V.xml", cv_text_of(undecodable), false, &root, &err),
                         CV_E_SYNTAX);
        assert_non_null(strstr(err.message, "not in the encoding"));
        /* A newer libxml2 decodes other encodings ahead, and so stops at the declaration. */
        assert_true(err.line == 3 || (err.line == 1 && strcmp(encodings[i], "UTF-8") != 0));
        assert_int_equal(cv_xml_parse(*state, "V.xml", cv_text_of(unclosed), false, &root, &err),
                         CV_E_SYNTAX);
        assert_non_null(strstr(err.message, "malformed XML"));
    }
}

static void the_mark_of_utf8_wins_over_a_stale_declaration(void **state) {
    cv_text text = cv_text_of("\xEF\xBB\xBF<?xml version='1.0' encoding='windows-1252'?><a>é</a>");
    cv_xml *root;
    cv_error err;
    assert_int_equal(cv_xml_parse(*state, "V.xml", text, false, &root, &err), CV_OK);
    assert_string_equal(root->text, "é");
}

static int make_arena(void **state) {
    *state = cv_arena_new(NULL);
    return 0;
}

static int free_arena(void **state) {
    cv_arena_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refusals_land_on_the_smallest_holder),
        cmocka_unit_test(output_columns_follow_their_order),
        cmocka_unit_test(join_keys_name_the_inputs_columns),
        cmocka_unit_test(both_rank_spellings_are_read),
        cmocka_unit_test(star_joins_resolve_aliases_and_mappings),
        cmocka_unit_test(bad_xml_has_a_line),
        cmocka_unit_test(a_byte_outside_the_declared_encoding_is_named),
        cmocka_unit_test(the_mark_of_utf8_wins_over_a_stale_declaration),
    };
    return cmocka_run_group_tests(tests, make_arena, free_arena);
}
