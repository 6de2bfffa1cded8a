"""Writes simulated instrument files from each format's rules, in the variants that the sample files lack."""

import io
import struct
import zipfile
from xml.sax.saxutils import escape

import numpy as np

ABSORBANCE, TRANSMITTANCE, KUBELKA_MUNK, REFLECTANCE = 0x100F, 0x140F, 0x180F, 0x300F
SINGLE_CHANNEL, REFERENCE, ORIGINAL = 0x0407, 0x040B, 0x40000000


def opus_parameters(**parameters):
    block = b""
    for name, value in parameters.items():
        if isinstance(value, str):
            kind, data = 2, value.encode("cp1252").ljust(len(value) // 4 * 4 + 4, b"\0")
        else:
            kind, data = (
                (0, struct.pack("<i", value)) if isinstance(value, int) else (1, struct.pack("<d", value))
            )
        block += name.encode() + b"\0" + struct.pack("<HH", kind, len(data) // 2) + data
    return block + b"END\0\0\0\0\0"


def opus(axis, spectra, sample="soil", scale=1.0, padding=0, points=None):
    """`spectra` maps type codes to values."""
    blocks = [
        (0x20, opus_parameters(INS="Simulated")),
        (0xA0, opus_parameters(SNM=sample)),
        (0x70100F, b"?" * 8),
    ]
    for code, values in spectra.items():
        blocks.append((code, np.append(np.divide(values, scale), [9e9] * padding).astype("<f4").tobytes()))
        ends = {"FXV": float(axis[0]), "LXV": float(axis[-1])}
        status = opus_parameters(
            NPT=points or len(axis), **ends, CSF=scale, DXU="WN", DAT="01/02/2020", TIM="10:00"
        )
        blocks.append((code | 0x10, status))
    directory, body = b"", b""
    for code, data in blocks:
        directory += struct.pack("<III", code, len(data) // 4, 24 + 12 * len(blocks) + len(body))
        body += data
    return b"\n\n\xfe\xfe" + struct.pack("<dIII", 920622.0, 24, len(blocks), len(blocks)) + directory + body


def spc(axis, spectra, order="<", kind="f4", axes="even", y_type=2):
    """`axes` is "even", "listed" or "each"; whole numbers have the exponent 3."""
    flags = (kind == "i2") | 4 * (len(spectra) > 1) | {"even": 0, "listed": 128, "each": 192}[axes]
    exponent = -128 if kind == "f4" else 3
    fields = flags, 0x4B + (order == ">"), 0, exponent, len(axis), axis[0], axis[-1], len(spectra), 1, y_type
    positions = np.asarray(axis, order + "f4").tobytes()
    data = struct.pack(order + "BBBbIddIBB", *fields).ljust(512, b"\0") + positions * (axes == "listed")
    for values in spectra:
        stored = values if kind == "f4" else np.round(values * 2.0 ** (8 * int(kind[1]) - 3))
        data += struct.pack(order + "Bb14xI12x", 0, exponent, len(axis)) + positions * (axes == "each")
        data += stored.astype(order + kind).tobytes()
    return data


def old_spc(axis, values):
    words = np.round(values * 2.0**29).astype("<i4").view("<u2").reshape(-1, 2)[:, ::-1]
    header = struct.pack("<BBhfffBB", 0, 0x4D, 3, len(axis), axis[0], axis[-1], 1, 2)
    return header.ljust(256, b"\0") + words.tobytes()


def spa(axis, values, y_code=17):
    entries = struct.pack("<BxII6x", 2, 336, 24) + struct.pack("<BxII6x", 3, 360, 4 * len(axis))
    header = struct.pack("<IIIIff", 3, len(axis), 1, y_code, axis[0], axis[-1])
    start = b"Spectral Data File\r\n".ljust(294, b"\0") + struct.pack("<H8x", 2)
    return start + entries + header + values.astype("<f4").tobytes()


def perkin_elmer(axis, values, y_label="A"):
    def block(number, data):
        return struct.pack("<HI", number, len(data)) + data

    members = [
        block(0x8B72, struct.pack("<2xdd", axis[0], axis[-1])),
        block(0x8B75, struct.pack("<2xI", len(axis))),
        block(0x8B77, struct.pack("<2xH", 4) + b"cm-1"),
        block(0x8B78, struct.pack("<2xH", len(y_label)) + y_label.encode()),
        block(0x8B7C, struct.pack("<2xI", 8 * len(axis)) + values.astype("<f8").tobytes()),
    ]
    return b"PEPE".ljust(44, b"\0") + block(120, b"".join(members))


def old_perkin_elmer(axis, values, form):
    lines = [f"PE IR SPECTRUM {form} PEDS 1.60", "-1", "a.sp", "21/07/01", "#GR", "CM-1", "A", 1e-7, 0.0]
    lines += [axis[0], axis[1] - axis[0], len(axis), 8, "#DATA", ""]
    pairs = "".join(f"{x}\t{y}\r\n" for x, y in zip(axis, values, strict=True)).encode()
    data = pairs if form == "ASCII" else np.round(values * 1e7).astype("<i4").tobytes()
    return "\r\n".join(map(str, lines)).encode() + data


def asd(values, white=None, kind=1):
    """From 350 nm in steps of 1. Without `white`, a file of version 1."""
    header = bytearray((b"ASD" if white is None else b"as7").ljust(484, b"\0"))
    struct.pack_into("<B4xffB4xH", header, 186, kind, 350, 1, 2, len(values))
    reference = b"" if white is None else b"\xff\xff" + struct.pack("<16xH", 3) + b"tin" + white.tobytes()
    return bytes(header) + values.tobytes() + reference


def jcamp_line(numbers, form):
    def squeezed(number, positive, negative):
        digits = str(abs(number))
        return (negative if number < 0 else positive)[int(digits[0])] + digits[1:]

    if form in ("AFFN", "PAC"):
        return "".join(f" {n}" if form == "AFFN" else f"{n:+}" for n in numbers)
    words = [squeezed(n, "@ABCDEFGHI", "@abcdefghi") for n in numbers]
    if form.startswith("DIF"):
        words[1:] = [squeezed(d, "%JKLMNOPQR", "%jklmnopqr") for d in np.diff(numbers)]
    text = ""
    while words:
        run = (
            next((i for i, word in enumerate(words) if word != words[0]), len(words)) if "DUP" in form else 1
        )
        text += words[0] + (squeezed(run, " STUVWXYZs", "") if run > 1 else "")
        words = words[run:]
    return text


def jcamp(axis, numbers, form, points=None, y_units="ABSORBANCE"):
    """`numbers` are thousandths."""
    overlap = form.startswith("DIF")
    lines = [f"{axis[i]:g}{jcamp_line(numbers[i : i + 24 + overlap], form)}" for i in range(0, len(axis), 24)]
    if overlap and len(axis) % 24 != 1:
        lines.append(f"{axis[-1]:g}{jcamp_line(numbers[-1:], form)}")
    head = f"##TITLE= soil\n##JCAMP-DX=4.24\n##XUNITS=1/CM\n##Y_UNITS= {y_units}\n##YFACTOR=1E-3 $$ scale\n"
    head += f"##FIRSTX={axis[0]}\n##LASTX={axis[-1]}\n##NPOINTS={points or len(axis)}\n##XYDATA=(X++(Y..Y))\n"
    return (head + "\n".join(lines) + "\n##END=\n").encode()


def xlsx(sheets):
    """`sheets` maps names to rows. A cell is text, a number, None, or a number with its format's code."""
    strings, formats = {}, {}

    def cell(value, row, column):
        letters = ""
        while column:
            column, letter = divmod(column - 1, 26)
            letters = chr(65 + letter) + letters
        if isinstance(value, str):
            return f'<c r="{letters}{row}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        value, code = value if isinstance(value, tuple) else (value, "General")
        return f'<c r="{letters}{row}" s="{formats.setdefault(code, len(formats))}"><v>{value}</v></c>'

    parts, names, relations = {}, "", ""
    for number, (name, table) in enumerate(sheets.items()):
        data = ""
        for r, row in enumerate(table, 1):
            cells = "".join(cell(value, r, c) for c, value in enumerate(row, 1) if value is not None)
            data += f'<row r="{r}">{cells}</row>' * bool(cells)
        parts[f"worksheets/s{number}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
        names += f'<sheet name="{name}" r:id="r{number}"/>'
        relations += f'<Relationship Id="r{number}" Target="worksheets/s{number}.xml"/>'
    parts["workbook.xml"] = f'<workbook xmlns:r="r"><sheets>{names}</sheets></workbook>'
    parts["_rels/workbook.xml.rels"] = f"<Relationships>{relations}</Relationships>"
    runs = "".join(f"<si><r><t>{escape(s[:1])}</t></r><r><t>{escape(s[1:])}</t></r></si>" for s in strings)
    parts["sharedStrings.xml"] = f"<sst>{runs}</sst>"
    codes = "".join(f'<numFmt numFmtId="{164 + i}" formatCode="{code}"/>' for code, i in formats.items())
    styles = "".join(f'<xf numFmtId="{164 + i}"/>' for i in formats.values())
    parts["styles.xml"] = f"<styleSheet><numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(f"xl/{name}", text)
    return packed.getvalue()
