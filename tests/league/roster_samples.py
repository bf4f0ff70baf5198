"""Made-up classes of two, laid out as each course system exports its grades."""

CANVAS = f"""\
Student,ID,SIS User ID,SIS Login ID,Section,Bot 1 (501),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"One, Sample",101,0001,student01,Cards 101,9.00,90.00
"Two, Sample",102,0002,student02,Cards 101,,
"Student, Test",199,,{"f" * 40},Cards 101,,
"""

MOODLE = """\
"First name","Last name","ID number",Institution,Department,"Email address","Last downloaded from this course"
Sample,One,0001,,,student01@example.org,1900000000
Sample,Two,,,,student02@example.org,1900000000
"""

BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Email,Bot 1 Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator
#0001,#student01,One,Sample,student01@example.org,9,#
#0002,#student02,Two,Sample,student02@example.org,,#
"""

BLACKBOARD = (
    '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\t"Bot [Total Pts: 10] |501"\r\n'
    '"One"\t"Sample"\t"student01"\t"0001"\t"2030-01-07 09:00:00"\t"Yes"\t"9.00"\r\n'
    '"Staff_PreviewUser"\t"Sample"\t"staff01_previewuser"\t""\t""\t"Yes"\t""\r\n'
    '"Two"\t"Sample"\t"student02"\t"0002"\t""\t"Yes"\t""\r\n'
).encode("utf-16")
