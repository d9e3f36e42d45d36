//! Tests the import of the XML form of ACTS models.

use itertools::Itertools;

use super::{collect_errors, count_entities};
use crate::support::TestDirectory;

const XML_MODEL: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<System name="parcel">
  <Parameters>
    <Parameter id="0" name="weight" type="0">
      <values><value>1</value><value>20</value></values>
      <basechoices><basechoice /></basechoices>
      <invalidValues><invalidValue>-1</invalidValue></invalidValues>
    </Parameter>
    <Parameter id="1" name="speed" type="1">
      <values><value>slow &amp; cheap</value><value> 24h </value></values>
      <invalidValues />
    </Parameter>
    <Parameter id="2" name="insured" type="2"><values><value>true</value><value>false</value></values></Parameter>
    <Parameter id="3" name="boxes" type="0"><values><value>1</value><value>2</value></values></Parameter>
  </Parameters>
  <OutputParameters />
  <Relations>
    <Relation Strength="3" Default="false">
      <Parameter name="weight"><value>1</value></Parameter><Parameter name="speed" /><Parameter name="boxes" />
    </Relation>
  </Relations>
  <Constraints>
    <Constraint text="speed = &quot;24h&quot; =&gt; weight &lt; 20 &amp;&amp; insured">
      <Parameters><Parameter name="speed" /></Parameters>
    </Constraint>
  </Constraints>
  <Testset doi="2"><Testcase TCNo="0"><Value>1</Value><Value>stale</Value></Testcase></Testset>
  <Header><Value /><Value>weight</Value></Header>
</System>"#;

const TEXT_MODEL: &str = "[Parameter]
weight (int) : 1, 20 ; -1
speed (enum) : slow & cheap, 24h
insured (boolean) : true, false
boxes (int) : 1, 2
[Relation]
R1 : (weight, speed, boxes, 3)
[Constraint]
speed = \"24h\" => weight < 20 && insured";

#[test]
fn the_xml_and_text_forms_have_the_same_entities() {
    let directory = TestDirectory::with_file("m.acts", TEXT_MODEL);
    let list_entities = |arguments: &str| {
        directory.capture_stdout(&format!("ucit enumerate {arguments}")).lines().sorted().join("\n")
    };
    let expected = list_entities("m.acts");
    for (name, flags) in [("m.xml", ""), ("m.txt", ""), ("xml.acts", ""), ("m.data", "--from acts")]
    {
        directory.write_file(name, XML_MODEL);
        assert_eq!(list_entities(&format!("{name} {flags}")), expected, "{name}");
    }
}

#[test]
fn the_default_relation_sets_the_strength_unless_the_command_line_does() {
    let directory = TestDirectory::with_file(
        "m.xml",
        XML_MODEL.replace("Default=\"false\"", "Default=\"true\""),
    );
    directory.write_file("m.acts", TEXT_MODEL.replace("R1 :", "--"));
    assert_eq!(count_entities(&directory, "m.xml"), count_entities(&directory, "m.acts -t 3"));
    assert_eq!(count_entities(&directory, "m.xml -t 1"), count_entities(&directory, "m.acts -t 1"));
}

#[test]
fn invalid_acts_xml_is_a_located_error() {
    let output = "<OutputParameters><Parameter name='price' /></OutputParameters>";
    for (original, replacement, location, expected) in [
        ("<value>20<", "<value>many<", "m.xml:5:", "expected a plain 32-bit integer"),
        ("> 24h <", "><", "m.xml:10:", "`speed` has an empty value"),
        ("type=\"2\"", "type=\"7\"", "m.xml:13:", "the type `7` is not supported"),
        ("<OutputParameters />", output, "m.xml:16:", "output parameters are not supported"),
        ("<OutputParameters />", "<Seeds />", "m.xml:16:", "<Seeds> is not supported"),
        ("Strength=\"3\"", "Strength=\"0\"", "m.xml:18:", "a strength of at least 1"),
        ("name=\"boxes\" /", "name=\"boxs\" /", "m.xml:19:", "did you mean `boxes`"),
        ("&quot;24h", "&quot;48h", "m.xml:23:", "48h"),
        ("</System>", "", "m.xml:28:", "unexpected end of file"),
    ] {
        let message = collect_errors("m.xml", &[&XML_MODEL.replace(original, replacement)]);
        assert!(message.contains(location) && message.contains(expected), "{message}");
    }
}
