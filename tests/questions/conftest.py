"""Small model-written banks in each platform's format, with the questions that they hold."""

import io
import json
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from pipeline import read_questions

FLOATS = ("Which floats on water?", ["iron", "ice", "10^3 kg of lead"], ["ice"])
GASES = ("Which are gases?", ["air", "tin", "CO2"], ["air", "CO2"])
SINKS = ("Ice sinks in water.", ["True", "False"], ["False"])
THREE = [FLOATS, GASES, SINKS]

GIFT = r"""// A comment with {=braces}
$CATEGORY: $course$/top/Water

::q\:1::[html]<p>Which floats on water?</p>{
    ~iron#Too dense.
    // between options
    =ice
    ~%25%10<sup>3</sup> kg of lead
    ####<p>Think of density.</p>
}

Describe ice. {}

Which are gases? {~%50%air ~%-100%tin ~%50%CO2}

Ice sinks in water.{F#No.#Yes.}

Water freezes at {#0:1}.
"""
MOODLE = """<?xml version="1.0" encoding="UTF-8"?>
<!-- exported -->
<quiz>
<question type="category"><category><text>$course$/top/Water</text></category></question>
<question type="multichoice"><name><text>q:1</text></name>
  <questiontext format="html"><text><![CDATA[<p dir="ltr">Which floats&nbsp;on
    water?<br></p>]]></text></questiontext>
  <generalfeedback format="html"><text><![CDATA[<p>Think of density.</p>]]></text></generalfeedback>
  <single>true</single>
  <answer fraction="-50"><text>iron</text><feedback><text>Too dense.</text></feedback></answer>
  <answer fraction="100"><text>ice</text></answer>
  <answer fraction="25"><text>10&lt;sup&gt;3&lt;/sup&gt; kg of lead</text></answer>
</question>
<question type="essay"><questiontext><text>Describe ice.</text></questiontext></question>
<question type="multichoice"><questiontext format="plain_text"><text>Which are gases?</text></questiontext>
  <single>false</single><answer fraction="50"><text>air</text></answer><answer fraction="-100"><text>tin</text></answer>
  <answer fraction="50" format="html"><text><![CDATA[CO<sub>2</sub>]]></text></answer>
</question>
<question type="truefalse"><questiontext><text>Ice sinks in water.</text></questiontext>
  <answer fraction="0"><text>true</text></answer><answer fraction="100"><text>false</text></answer>
</question>
</quiz>"""
BLACKBOARD = """MC\tWhich floats on water?\tiron\tincorrect\tice\tCorrect\t10<sup>3</sup> kg of lead\tincorrect\t\t
ESS\tDescribe ice.
MA\tWhich are gases?\tair\tcorrect\ttin\tincorrect\tCO2\tcorrect
TF\tIce sinks in water.\tfalse
"""
TEXT2QTI = """Quiz title: Water

Title: Density
1.  Which floats on water?
... Think of density.
a)  iron
... Too dense.
*b) ice
c)  10^3 kg of lead

2.  Describe ice.
____

3.  Which are gases?
[*] air
[ ] tin
[*] CO2

4.  Ice sinks in water.
a)  True
*b) False
"""
EXAMVIEW = """Chapter 1: Water
MULTIPLE CHOICE
1. Which floats on water?
a. iron\tc. 10^3 kg of lead
b. ice
ANS: B\tPTS: 1\tKEY: density
Ice is less dense, for two reasons:
1. Its lattice is open.
2. It holds air.
DIF: Easy
2. Which are gases?
a. air
b. tin
c. CO2
ANS: A, C
TRUE/FALSE
1. Ice sinks in water.
ANS: F
ESSAY
1. Describe ice.
ANS: Answers will vary.
"""
RESPONDUS = """1) Which floats on water?
a. iron
b. ice
c. 10^3 kg of lead

Type: E
2) Describe ice.

Type: MA
3) Which are gases?
A. air B. tin C. CO2

4) Ice sinks in water.

Answers:
1. B
3. A, C   4. False
"""
STAR_LAST = """Question 1
Which floats on water?
A) iron
B) ice*
C) 10^3 kg of lead
Question 2: Describe ice.
Q3. Which are gases?
A) air*
B) tin
C) CO2*
Q4. Ice sinks in water.
A) True
B) False*
"""
TABLE = [
    ["No.", "Type", "Question", "A", "B", "C", "Answer", "citation"],
    [41, "MC", FLOATS[0], "iron", "ice", "10<sup>3</sup> kg of lead", "B", "Mine"],
    [42, "Essay", "Describe ice.", "", "", "", "", ""],
    [43, "Multiple answer", GASES[0], *GASES[1], "A;C", ""],
    [44, "TF", SINKS[0], "", "", "", "False", ""],
]
FLAGS = [
    {"question": stem, "answers": [{"text": text, "is_correct": text in right} for text in options], "weight": 1.5}
    for stem, options, right in THREE
]
FLAGS.insert(1, {"question": "Describe ice.", "type": "essay"})


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def canvas_item(kind, stem, options=(), right=()):
    def material(text):
        text = text.replace("10^3", "10&lt;sup&gt;3&lt;/sup&gt;")
        return f'<material><mattext texttype="text/html">&lt;p&gt;{text}&lt;/p&gt;</mattext></material>'

    several = kind == "multiple_answers_question"
    labels = "".join(f'<response_label ident="7{n}">{material(o)}</response_label>' for n, o in enumerate(options))
    tests = [f'<varequal respident="response1">7{n}</varequal>' for n in range(len(options))]
    wanted = "".join(t if o in right else f"<not>{t}</not>" * several for t, o in zip(tests, options, strict=True))
    response = f"""<response_lid ident="response1" rcardinality="{"Multiple" if several else "Single"}">
        <render_choice>{labels}</render_choice></response_lid>"""
    return f"""<item ident="{kind}" title="Question"><itemmetadata><qtimetadata><qtimetadatafield>
        <fieldlabel>question_type</fieldlabel><fieldentry>{kind}</fieldentry></qtimetadatafield></qtimetadata>
        </itemmetadata><presentation>{material(stem)}{response if options else '<response_str ident="r"/>'}
        </presentation><resprocessing><outcomes><decvar varname="SCORE"/></outcomes>
        <respcondition continue="Yes"><conditionvar>{"".join(tests[:1])}</conditionvar>
        <displayfeedback linkrefid="70_fb"/></respcondition>
        <respcondition continue="No"><conditionvar><and>{wanted}</and></conditionvar>
        <setvar action="Set" varname="SCORE">100</setvar></respcondition></resprocessing></item>"""


def canvas():
    items = [
        canvas_item("multiple_choice_question", *FLOATS),
        canvas_item("essay_question", "Describe ice."),
        canvas_item("multiple_answers_question", *GASES),
        canvas_item("true_false_question", *SINKS),
    ]
    quiz = f"""<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2"><assessment ident="a" title="Water">
        <section ident="root_section">{"".join(items)}</section></assessment></questestinterop>"""
    return zipped({"imsmanifest.xml": "<manifest/>", "a/a.xml": quiz, "web_resources/ice.png": b"\x89PNG"})


def qti_2():
    def item(declaration, body):
        namespace = "http://www.imsglobal.org/xsd/imsqti_v2p1"
        return f'<assessmentItem xmlns="{namespace}">{declaration}<itemBody>{body}</itemBody></assessmentItem>'

    members = {"essay.xml": item("", "<p>Describe ice.</p><extendedTextInteraction/>")}
    for number, (stem, options, right) in enumerate(THREE):
        values = "".join(f"<value>c{options.index(text)}</value>" for text in right)
        declaration = f"""<responseDeclaration identifier="R" cardinality="{"multiple" if right[1:] else "single"}">
            <correctResponse>{values}</correctResponse></responseDeclaration>"""
        choices = "".join(f'<simpleChoice identifier="c{n}">{text}</simpleChoice>' for n, text in enumerate(options))
        body = f'<choiceInteraction responseIdentifier="R"><prompt>{stem}</prompt>{choices}</choiceInteraction>'
        members[f"{number}.xml"] = item(declaration, body)
    return zipped(members)


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet(rows):
    table = pyarrow.table({name: [row.get(name) for row in rows] for name in ("question", "answers", "type")})
    pyarrow.parquet.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


def word(body):
    """List 1 numbers the questions, and letters their options one level down."""
    main = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    office = "http://schemas.openxmlformats.org/officeDocument/2006"
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="%{n + 1}."/></w:lvl>'
        for n, form in enumerate(["decimal", "lowerLetter"])
    )
    return zipped(
        {
            "_rels/.rels": f"""<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
                <Relationship Id="r" Type="{office}/relationships/officeDocument" Target="word/document.xml"/>
                </Relationships>""",
            "word/numbering.xml": f"""<w:numbering xmlns:w="{main}"><w:abstractNum w:abstractNumId="0">{levels}
                </w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>""",
            "word/document.xml": f'<w:document xmlns:w="{main}"><w:body>{body}</w:body></w:document>',
        }
    )


def paragraph(text, level=None, look=""):
    def run(text, look):
        return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'.replace(
            "\n", "</w:t><w:br/><w:t>"
        )

    numbering = f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr></w:pPr>'
    before, power, after = text.partition("^3")
    raised = run("3", f'{look}<w:vertAlign w:val="superscript"/>') + run(after, look) if power else ""
    return f"<w:p>{'' if level is None else numbering}{run(before, look)}{raised}</w:p>"


def word_table(rows):
    cells = ("".join(f"<w:tc>{paragraph(str(cell))}</w:tc>" for cell in row) for row in rows)
    grid = "<w:tblGrid>" + '<w:gridCol w:w="900"/>' * len(rows[0]) + "</w:tblGrid>"
    return f"<w:tbl>{grid}" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def listed_in_word(mark):
    questions = [FLOATS, ("Describe ice.", [], []), GASES, SINKS]
    return word(
        "".join(
            paragraph(stem, 0) + "".join(mark(text) if text in right else paragraph(text, 1) for text in options)
            for stem, options, right in questions
        )
    )


def examview_in_word():
    floats = word_table([["a.", "iron", "c.", FLOATS[1][2]], ["b.", "ice", "", ""]])
    gases = paragraph("2. Which are gases?\na. air\nb. tin\nc. CO2\nANS: A, C")
    rest = "".join(map(paragraph, ["3. Ice sinks in water.", "ANS: F", "", "4. Describe ice."]))
    return word(paragraph(f"1. {FLOATS[0]}") + floats + paragraph("ANS: B  PTS: 1") + gases + rest)


BANKS = {
    "gift.txt": GIFT,
    "moodle.xml": MOODLE,
    "blackboard.txt": BLACKBOARD,
    "text2qti.txt": TEXT2QTI,
    "examview.txt": EXAMVIEW,
    "respondus.txt": RESPONDUS,
    "star-last.txt": STAR_LAST,
    "table.csv": "".join(",".join(map(str, row)) + "\n" for row in TABLE),
    "flags.jsonl": "".join(json.dumps(row) + "\n" for row in FLAGS),
    "flags.json": json.dumps({"title": "Water", "questions": FLAGS}, indent=1),
    "flags.parquet": parquet(FLAGS),
    "table.xlsx": workbook([["Quiz 3"], *TABLE]),
    "canvas.zip": canvas(),
    "qti-2.zip": qti_2(),
    "highlighted.docx": listed_in_word(lambda text: paragraph(text, 1, '<w:highlight w:val="yellow"/>')),
    "starred.docx": listed_in_word(lambda text: paragraph(f"*{text}", 1)),
    "examview.docx": examview_in_word(),
    "table.docx": word(word_table([[str(cell).replace("<sup>3</sup>", "^3") for cell in row] for row in TABLE])),
}


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The path of a bank that holds THREE and an essay."""
    folder = tmp_path_factory.mktemp("banks")
    for name, content in BANKS.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder.joinpath


@pytest.fixture(params=BANKS)
def bank(request, saved):
    return saved(request.param)


@pytest.fixture(scope="session")
def three():
    return THREE


@pytest.fixture(scope="session")
def contents():
    """Each question's stem, options and right options."""

    def contents(path, **options):
        questions = read_questions(path, **options)
        return [(q.stem, list(q.options), [q.options[q.labels.index(key)] for key in q.keys]) for q in questions]

    return contents
