package io.tidemark.e2e.random;

import java.util.List;
import java.util.Random;

/**
 * A column's type in the database and in a script, with literals of ordinary and extreme values.
 *
 * @param declared empty for a type that cannot be captured, which a script leaves out
 */
record ColumnType(String stored, String declared, List<String> literals) {
    /** What the types of {@link #POSTGRES} need in their database. */
    static final String POSTGRES_TYPES =
            """
            CREATE TYPE mood AS ENUM ('sad', 'glad', 'so, so'); CREATE DOMAIN positive AS int CHECK (VALUE > 0);
            CREATE DOMAIN price AS numeric(8, 2); CREATE TYPE pair AS (a int, b text)
            """;

    static final List<ColumnType> POSTGRES =
            parse(
                    """
                    boolean          | BOOLEAN          | true ; false
                    smallint         | SMALLINT         | 0 ; -32768 ; 32767
                    int              | INT              | 0 ; -2147483648 ; 42
                    bigint           | BIGINT           | 9007199254740993 ; -9223372036854775807 ; 1
                    oid              | BIGINT           | 1 ; 4294967295
                    positive         | INT              | 1 ; 7
                    price            | DECIMAL(8, 2)    | 0.5 ; 999999.99
                    numeric(22, 2)   | DECIMAL(22, 2)   | 12345678901234567890.12 ; -0.01 ; 0
                    numeric          | DECIMAL(38, 18)  | 1.5 ; 100000 ; -0.000000000000000001
                    real             | FLOAT            | 1.2345678 ; '-Infinity' ; 1e-30
                    float8           | DOUBLE           | 0.30000000000000004 ; 'NaN' ; 1e300
                    text             | STRING           | '' ; '北京😀''' ; E'a\\tb\\\\N\\n"' ; 'NULL'
                    text             | STRING           | 'short' ; (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 400) n)
                    varchar(9)       | STRING           | 'a ' ; 'é'
                    char(4)          | STRING           | 'a' ; 'abcd' ; ''
                    uuid             | STRING           | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' ; '00000000-0000-0000-0000-000000000000'
                    json             | STRING           | '{"b":1,  "a":[]}' ; 'null' ; '"é"'
                    jsonb            | STRING           | '{"b":1.50,"a":[null]}' ; 'null' ; '7'
                    xml              | STRING           | '<a>é</a>' ; '<b/>'
                    mood             | STRING           | 'sad' ; 'so, so'
                    inet             | STRING           | '10.0.0.1' ; '::1' ; '10.1.0.0/16'
                    cidr             | STRING           | '10.0.0.0/8' ; '10.0.0.1/32'
                    macaddr          | STRING           | '08:00:2b:01:02:03' ; '00:00:00:00:00:00'
                    int4range        | STRING           | '[1,5]' ; 'empty' ; '(,3)'
                    daterange        | STRING           | '[2024-01-01,2024-02-01)' ; 'empty'
                    tsrange          | STRING           | '[2024-01-01 08:00,)' ; 'empty'
                    bytea            | BYTES            | '\\x0001ff' ; '' ; (SELECT string_agg(sha256(n::text::bytea), '') FROM generate_series(1, 300) n)
                    date             | DATE             | '2024-02-29' ; '0099-01-02' ; '1582-10-10' ; '9999-12-31'
                    time(3)          | TIME(3)          | '10:00:01.5' ; '00:00' ; '23:59:59.999'
                    timestamp(0)     | TIMESTAMP(0)     | '2025-03-09 02:30' ; '1970-01-01'
                    timestamp        | TIMESTAMP(6)     | '1969-12-31 23:59:59.999999' ; '0099-01-02 03:04:05' ; '9999-12-31 23:59:59'
                    timestamptz      | TIMESTAMP_LTZ(6) | '2024-01-01 08:00:00.5+08' ; '1900-01-01 00:00Z' ; '2025-11-02 05:30Z'
                    int[]            | ARRAY<INT>       | '{1,NULL}' ; '{}'
                    bigint[]         | ARRAY<BIGINT>    | '{9007199254740993}' ; '{}'
                    boolean[]        | ARRAY<BOOLEAN>   | '{t,f,NULL}' ; '{}'
                    float8[]         | ARRAY<DOUBLE>    | '{1.5,-0.25}' ; '{NULL}'
                    numeric(6, 2)[]  | ARRAY<DECIMAL(6, 2)> | '{1.5,NULL}' ; '{-0.01}'
                    text[]           | ARRAY<STRING>    | '{a,"b, c","NULL",NULL,""}' ; '{é}'
                    uuid[]           | ARRAY<STRING>    | '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}' ; '{}'
                    mood[]           | ARRAY<STRING>    | '{sad,"so, so"}' ; '{}'
                    date[]           | ARRAY<DATE>      | '{2024-02-29,NULL}' ; '{}'
                    interval         |                  | '1 month 2 days' ; '-3 hours'
                    money            |                  | '12.34' ; '-1'
                    point            |                  | '(1,2)' ; '(0,0)'
                    tsvector         |                  | 'a fat cat' ; ''
                    bit varying(9)   |                  | B'101' ; B''
                    timetz           |                  | '10:00+08' ; '24:00+00'
                    pair             |                  | '(1,a)' ; '(,)'
                    int[][]          |                  | '{{1,2},{3,4}}' ; '{}'
                    """);

    static final List<ColumnType> MYSQL =
            parse(
                    """
                    boolean            | BOOLEAN          | true ; false
                    bit(1)             | BOOLEAN          | b'1' ; b'0'
                    bit(12)            | BIGINT           | b'100000010' ; b'0'
                    bit(64)            | DECIMAL(20, 0)   | 18446744073709551615 ; 1
                    tinyint            | TINYINT          | -128 ; 127
                    tinyint(1)         | TINYINT          | 21 ; 0 ; -1
                    tinyint unsigned   | SMALLINT         | 255 ; 0
                    smallint           | SMALLINT         | -32768 ; 7
                    smallint unsigned  | INT              | 65535 ; 7
                    mediumint          | INT              | -8388608 ; 7
                    mediumint unsigned | INT              | 16777215 ; 7
                    int                | INT              | -2147483648 ; 42
                    int unsigned       | BIGINT           | 4294967295 ; 0
                    int(5) zerofill    | BIGINT           | 42 ; 4294967295
                    bigint             | BIGINT           | 9007199254740993 ; -9223372036854775808
                    bigint unsigned    | DECIMAL(20, 0)   | 18446744073709551615 ; 0
                    year               | SMALLINT         | 1901 ; 2155 ; 0
                    decimal(22, 2)     | DECIMAL(22, 2)   | 12345678901234567890.12 ; -0.01 ; 0
                    decimal(5, 0) unsigned | DECIMAL(5, 0) | 99999 ; 0
                    float              | FLOAT            | 1.2345678 ; -1e30 ; 0
                    float(7, 2)        | FLOAT            | 1.1 ; 12345.67
                    double             | DOUBLE           | 0.30000000000000004 ; 1e300
                    char(4)            | STRING           | 'a ' ; 'abcd' ; ''
                    char(100)          | STRING           | '北京' ; 'a'
                    varchar(300)       | STRING           | '北京😀''' ; 'a\\tb\\\\N\\n"' ; 'a ' ; ''
                    varchar(9) CHARACTER SET latin1 | STRING | 'é€' ; 'a'
                    varchar(9) CHARACTER SET gbk    | STRING | '天津' ; 'a'
                    varchar(9) CHARACTER SET utf16  | STRING | '天😀' ; 'a'
                    varchar(9) COLLATE utf8mb4_bin  | STRING | 'É' ; 'a'
                    tinytext           | STRING           | 'é' ; ''
                    text               | STRING           | 'NULL' ; '😀'
                    longtext           | STRING           | 'short' ; (repeat('北京', 6000))
                    enum('sad', 'glad', 'so, so', 'it''s') | STRING | 'sad' ; 'so, so' ; 'it''s'
                    enum('北', '南')   | STRING           | '北' ; '南'
                    set('a', 'b', 'é') | STRING           | 'é,a' ; '' ; 'b'
                    json               | STRING           | '{"b":1.5,"aa":[null,"é\\\\n",true]}' ; 'null' ; '"a"' ; '[]' ; '[1.0, 1e20, 18446744073709551615]'
                    json               | STRING           | (json_object('price', 1.50, 'day', DATE '2024-02-29', 'at', TIMESTAMP '2024-01-01 08:00:00')) ; '{}'
                    binary(4)          | BYTES            | x'0001' ; x'ffffffff' ; x''
                    varbinary(9)       | BYTES            | x'00ff00' ; x''
                    blob               | BYTES            | x'00' ; (repeat(x'ff80', 6000))
                    date               | DATE             | '2024-02-29' ; '0099-01-02' ; '1582-10-04' ; '9999-12-31'
                    time               | TIME(3)          | '00:00:00' ; '23:59:59'
                    time(3)            | TIME(3)          | '10:00:01.5' ; '00:00:00.001'
                    datetime           | TIMESTAMP(0)     | '2025-03-09 02:30:00' ; '1000-01-01 00:00:00'
                    datetime(6)        | TIMESTAMP(6)     | '1969-12-31 23:59:59.999999' ; '9999-12-31 23:59:59'
                    timestamp(3)       | TIMESTAMP_LTZ(3) | '2024-01-01 08:00:00.5' ; '2038-01-19 00:00:00'
                    point              |                  | (point(1, 2)) ; (point(0, 0))
                    geometry           |                  | (ST_GeomFromText('LINESTRING(0 0, 1 1)')) ; (point(0, 0))
                    """);

    private static List<ColumnType> parse(String table) {
        return table.lines()
                .map(line -> line.split(" *\\| *", -1))
                .map(cells -> new ColumnType(cells[0], cells[1], List.of(cells[2].split(" ; "))))
                .toList();
    }

    String anyLiteral(Random random) {
        return literals.get(random.nextInt(literals.size()));
    }
}
