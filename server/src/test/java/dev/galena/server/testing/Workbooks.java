package dev.galena.server.testing;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.DateUtil;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;

/** Reads Excel workbooks with Apache POI. */
public final class Workbooks {
    private Workbooks() {}

    /** The first sheet's cells that are not empty, as texts, doubles, booleans and date-times. */
    public static List<List<Object>> cells(byte[] file) throws IOException {
        try (XSSFWorkbook workbook = new XSSFWorkbook(new ByteArrayInputStream(file))) {
            List<List<Object>> rows = new ArrayList<>();
            for (Row row : workbook.getSheetAt(0)) {
                List<Object> values = new ArrayList<>();
                row.forEach(cell -> values.add(value(cell)));
                rows.add(values);
            }
            return rows;
        }
    }

    private static Object value(Cell cell) {
        return switch (cell.getCellType()) {
            case STRING -> cell.getStringCellValue();
            case BOOLEAN -> cell.getBooleanCellValue();
            case NUMERIC ->
                DateUtil.isCellDateFormatted(cell) ? cell.getLocalDateTimeCellValue() : cell.getNumericCellValue();
            default -> throw new AssertionError(cell.getAddress() + " is " + cell.getCellType());
        };
    }
}
